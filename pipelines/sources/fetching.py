"""What feeds have in common."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Window


def fetch_each[Item](items: Iterable[Item], fetch: Callable[[Item], RawFile | None]) -> Iterator[RawFile]:
    return fetch_all(items, lambda item: filter(None, [fetch(item)]))


def fetch_all[Item](items: Iterable[Item], fetch: Callable[[Item], Iterable[RawFile]]) -> Iterator[RawFile]:
    """Yield every file that can be had, and only then raise for those that cannot."""
    failures = []
    for item in items:
        try:
            yield from fetch(item)
        except TocsinError as error:
            failures.append(f"{item}: {error}")
    if failures:
        others = f" {len(failures) - 1} more failed too." if len(failures) > 1 else ""
        raise TocsinError(failures[0] + others)


def first_day(window: Window, history_from: dt.date, overlap_days: int) -> dt.date:
    """Services revise their newest days, so a later fetch goes back over them."""
    if window.since is None:
        return history_from
    return max(history_from, min(window.since, window.today) - dt.timedelta(days=overlap_days))
