"""A run's time."""

import datetime as dt
from dataclasses import dataclass

from models.errors import TocsinError


def now() -> dt.datetime:
    return dt.datetime.now(dt.UTC).replace(tzinfo=None)


def past_date(text: str, name: str) -> dt.date:
    try:
        day = dt.date.fromisoformat(text)
    except TypeError, ValueError:
        raise TocsinError(f"{name} must be a date such as 2025-03-21, not '{text}'.") from None
    if day > now().date():
        raise TocsinError(f"{name} {day} is in the future (today is {now().date()} in UTC).")
    return day


def replay_date(
    run_type: str, logical_date: dt.datetime | None, run_after: dt.datetime, as_of: str | None
) -> dt.date | None:
    """Return the date that an Airflow run replays, or None if the run is live.

    A scheduled run is live even when it starts late. The trigger form fills in the present as the
    logical date, so a manual run is a replay only if that was set to an earlier day.
    """
    if as_of:
        return past_date(as_of, "as_of")
    if logical_date is None:
        return None
    day = logical_date.astimezone(dt.UTC).date()
    if run_type == "backfill" or (run_type == "manual" and day < run_after.astimezone(dt.UTC).date()):
        return past_date(day.isoformat(), "The logical date")
    return None


@dataclass(frozen=True)
class RunTime:
    """A run sees the facts known by its cutoff, and publishes under the cutoff's date."""

    cutoff: dt.datetime

    @property
    def as_of(self) -> dt.date:
        return self.cutoff.date()

    @property
    def is_replay(self) -> bool:
        return self.cutoff.time() == dt.time.max

    @classmethod
    def freeze(cls, replay: dt.date | None) -> RunTime:
        """Call this after fetching, so that a live run sees what it fetched."""
        return cls(now() if replay is None else dt.datetime.combine(replay, dt.time.max))

    @classmethod
    def parse(cls, cutoff: str) -> RunTime:
        return cls(dt.datetime.fromisoformat(cutoff))
