"""An article's revisions, the figures that they state, and what each changed."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel

from models.text.documents import Kind

Origin = Literal["table", "chart", "infobox", "prose"]
ORIGINS = get_args(Origin)
"""Most trusted first."""
Basis = Literal["cumulative", "new"]

WHOLE = ""
"""The place of a figure for all that the article covers."""
MOST_PEOPLE = 10**10


@dataclass(frozen=True)
class Revision:
    """`id` and `time` are None for a bare wikitext file, and `text` is None where it is hidden."""

    id: int | None
    time: dt.datetime | None
    text: str | None
    comment: str = ""
    tags: tuple[str, ...] = ()


class Day(NamedTuple):
    """`written` is the day as far as the text gives it, and so is the same in every revision."""

    written: str
    date: dt.date


class Series(NamedTuple):
    origin: Origin
    place: str
    measure: Kind
    basis: Basis


@dataclass(frozen=True)
class Statement:
    """One figure. Two are equal if they are written alike, though read in different revisions.

    `bound` is ≥ or ~ where the figure is marked so. `is_latest` marks one that editors overwrite with
    the next, as opposed to one row of many.
    """

    series: Series
    value: int
    written_day: str
    date: dt.date = field(compare=False)
    bound: str = ""
    is_latest: bool = False
    is_undated: bool = field(default=False, compare=False)


class Changes(BaseModel):
    """What a revision did to the figures of the visible one before it."""

    fingerprint: str
    size: int
    added: list[Statement]
    removed: list[Statement]


class Edit(NamedTuple):
    """The revision's text is not needed here. `changes` is None where it is hidden."""

    revision: Revision
    changes: Changes | None


def stated(series: Series, value: int, day: Day, bound: str = "", is_latest: bool = False) -> Statement:
    return Statement(series, value, day.written, day.date, bound, is_latest)
