"""What a kind of data provides, so that ingesting, health and exports treat all sources alike."""

import datetime as dt
from dataclasses import dataclass, fields
from typing import Any, Protocol

import pandas as pd
import sqlalchemy as sa

from models.known import end_of_day
from pipelines.clock import RunTime


@dataclass(frozen=True)
class Arrival:
    """The columns of `loads` that are known before the file is read.

    Files with one `batch_start` count as one first load. `options` are those of farm files.
    """

    source: str
    name: str
    sha256: str
    arrived_at: dt.datetime
    stated_known_at: dt.date | None
    feed: str | None
    run_id: str | None
    batch_start: dt.datetime
    variable: str | None = None
    options: dict[str, Any] | None = None
    released_from: int | None = None

    @classmethod
    def of(cls, load: sa.Row) -> Arrival:
        return cls(**{field.name: getattr(load, field.name) for field in fields(cls)})

    def known_at(self, released: pd.Series) -> pd.Series:
        """The release date, else the stated one, else the arrival; and never later than the arrival."""
        release = released.fillna(pd.Timestamp(self.stated_known_at or self.arrived_at.date()))
        return release.map({day: end_of_day(day) for day in release.unique()}).clip(upper=self.arrived_at)


@dataclass(frozen=True)
class Batch:
    """A load that is being stored. A rebuild's `is_repeat`, and is not judged a second time."""

    load_id: int
    max_bad_share: float
    is_repeat: bool = False


@dataclass(frozen=True)
class Stored:
    """What storing a load did. `refused` has the rows that turned out not to fit what was there."""

    changes: str
    remarks: list[str]
    refused: pd.DataFrame


class Store(Protocol):
    NOUN: str

    def checked_columns(self, source: str) -> list[str]:
        """What the source's suite is shown."""

    def flag(self, rows: pd.DataFrame, arrival: Arrival) -> pd.DataFrame:
        """Set `problem` where a suite cannot see it, and give the rows the columns of `quarantine`."""

    def add(self, connection: sa.Connection, arrival: Arrival, batch: Batch, rows: pd.DataFrame) -> Stored:
        """Store the rows that passed the gate, or raise TocsinError to refuse them all."""

    def latest_dates(self, connection: sa.Connection, source: str, cutoff: dt.datetime) -> pd.DataFrame:
        """Return `location, variable, latest_date` for each part whose freshness is judged."""

    def flaws(self, connection: sa.Connection, source: str, time: RunTime) -> pd.DataFrame:
        """Return `location, variable` with any of the counts `gaps`, `jumps` and `quarantined`."""

    def export(self, connection: sa.Connection, source: str) -> pd.DataFrame:
        """Every version of everything stored, with `known_at` and `load_id`."""
