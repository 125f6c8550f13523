"""What feeds have in common."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Window

Item = TypeVar("Item")


def fetch_each(items: Iterable[Item], fetch: Callable[[Item], RawFile | None]) -> Iterator[RawFile]:
    """Yield every file that can be had, and only then raise for those that cannot."""
    failures = []
    for item in items:
        try:
            file = fetch(item)
        except TocsinError as error:
            failures.append(f"{item}: {error}")
            continue
        if file:
            yield file
    if failures:
        others = f" {len(failures) - 1} more failed too." if len(failures) > 1 else ""
        raise TocsinError(failures[0] + others)


def first_day(window: Window, history_from: dt.date, overlap_days: int) -> dt.date:
    """Services revise their newest days, so a later fetch goes back over them."""
    if window.since is None:
        return history_from
    return max(history_from, min(window.since, window.today) - dt.timedelta(days=overlap_days))
