"""What a source provides: a parser for its files, and feeds that download them."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    import pandas as pd
    import sqlalchemy as sa

    from pipelines.sources.farms.options import FileOptions
    from pipelines.sources.http import Client
    from pipelines.warehouse.memory import Memory


@dataclass(frozen=True)
class RawFile:
    """A reply or an imported file, unchanged. Parsers see nothing else, so the archive can be replayed."""

    name: str
    body: bytes


class Section(BaseModel):
    """One table of tocsin.toml."""

    model_config = ConfigDict(extra="forbid", frozen=True)


@dataclass(frozen=True)
class Window:
    """The days a feed is asked for. `since` is the newest date it has delivered, or None at first."""

    today: dt.date
    since: dt.date | None


@dataclass(frozen=True)
class Visit(Window):
    """For a feed that has to know what it fetched before."""

    memory: Memory


@dataclass(frozen=True)
class Feed:
    """A live service. It is on when tocsin.toml has a `[feeds.NAME]` table, which `options` checks.

    One that `follows` another feed has no table of its own, and is on with that one's.
    """

    options: type[Section]
    fetch: Callable[[Client, Any, Visit], Iterator[RawFile]]
    follows: str | None = None


@dataclass(frozen=True)
class SeriesSource:
    """Dated numbers, under the name that `tocsin import` takes.

    `parse` returns a row for each cell that is not blank, or raises TocsinError for the whole file:

    | location, variable | text that names the series |
    | date | last day of the period; NaT if unreadable |
    | days | length of the period: 1 or 7 |
    | value | float; NaN if unreadable |
    | released | the release date that the file states for the row, else NaT |
    | line | where the cell stands in the file, from 1 |
    | problem | empty, or why the cell belongs in quarantine, quoting it |

    `reconcile` takes the rows that passed the gate and the stored facts known by then (the same first
    five columns), and returns the rows to store. It may set `problem`, or refuse the file.

    One that is not `is_regular` reports on any days, so those between are not missing.
    """

    parse: Callable[[RawFile], pd.DataFrame]
    usual_delay_days: int
    feeds: Mapping[str, Feed] = field(default_factory=dict)
    reconcile: Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame] | None = None
    is_regular: bool = True


@dataclass(frozen=True)
class RecordSource:
    """Things with an identity, such as articles, of which a later version supersedes an earlier one.

    `parse` returns a row for each record, or raises TocsinError for the whole file:

    | key | text that all versions of the record share, and no other record of the source |
    | id | what the file calls it |
    | content | a dict that JSON can hold |
    | date | the day that it is about, else NaT |
    | released, line, problem | as for a series |
    | caveat | empty, or a few words under which the load's message counts the record |

    The source's suite is shown the columns named in `checked`, and `fields` are those of `content`.
    `reconcile` takes the file's name and the rows that passed the gate, and may look at stored records to
    set their `key`, `content` or `problem`. It also stores whatever the contents refer to. `screen` only sets
    `problem`, and may look at published results too, which a rebuild lacks.
    """

    parse: Callable[[RawFile], pd.DataFrame]
    checked: tuple[str, ...]
    fields: tuple[str, ...]
    feeds: Mapping[str, Feed] = field(default_factory=dict)
    reconcile: Callable[[sa.Connection, str, pd.DataFrame], pd.DataFrame] | None = None
    screen: Callable[[sa.Connection, pd.DataFrame], pd.DataFrame] | None = None


class TableParser(Protocol):
    def __call__(self, file: RawFile, options: FileOptions = ...) -> pd.DataFrame: ...


@dataclass(frozen=True)
class TableSource:
    """Rows of farm records, of which a later one supersedes an earlier one with the same `key`.

    `parse` returns the `columns`, in these types, and perhaps others. It adds `date` (the day that the row is
    about, else NaT), `released`, `line` and `problem`. None of the dates in `past` may be in the future.
    A `daily` source is long, and is read by date, so its key has to fix that date.
    """

    parse: TableParser
    columns: dict[str, str]
    key: tuple[str, ...]
    past: tuple[str, ...] = ("date",)
    daily: bool = False
    feeds: Mapping[str, Feed] = field(default_factory=dict)


Source = SeriesSource | RecordSource | TableSource
