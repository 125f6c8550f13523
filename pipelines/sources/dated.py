"""From a table with a row a date to the rows that `SeriesSource.parse` returns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from models.errors import TocsinError
from models.known import EVERYWHERE
from pipelines.sources.base import RawFile
from pipelines.sources.tables import Table, header_key, read_table
from pipelines.sources.tables.cells import is_missing, looks_like_date

COLUMNS = ["location", "variable", "date", "days", "value", "released", "line", "problem"]

# Each list is in order of preference.
WEEK_ENDS = ["week_ending", "week_ending_date", "week_end", "week_end_date", "week_ended", "end_date", "to"]
WEEK_STARTS = ["week_start", "week_starting", "week_start_date", "week_beginning", "week_commencing", "from"]
DATES = [
    *WEEK_ENDS,
    "date",
    "target_end_date",
    "reference_time",
    *WEEK_STARTS,
    "week",
    "day",
    "time",
    "month",
]
RELEASES = ["as_of", "as_of_date", "published", "released", "release_date", "report_time", "issue", "vintage"]
PLACES = [
    *("location", "location_id", "geo_value", "place", "region", "state", "province", "district", "county"),
    *("city", "area", "jurisdiction", "country", "geo", "location_name"),
]
VALUES = ["value", "observation", "cases", "count", "ili", "admissions", "rate"]
_YEARS = ["year", "年/Year", "Year 年"]
_NUMBERED_LABELS = re.compile(
    r"(mmwr|iso|epi)?(year|month|day|week|yearweek)(code|no|number)?|id|index|row|unnamed\d+|indexlevel\d+"
)
_START = re.compile("start|begin|commenc")
_MONTH = r"\d{4}[-/]\d\d?|\d\d?[-/]\d{4}|[A-Za-z]{3,9}[- ]\d{2,4}"


def read_dated_table(file: RawFile) -> Table:
    return read_table(file, [*DATES, *RELEASES, *PLACES, *VALUES, *_YEARS])


@dataclass(frozen=True)
class Dated:
    """A table whose rows have a date, a place and perhaps a release, each indexed by line."""

    table: Table
    dates: pd.Series
    written_dates: pd.Series
    places: pd.Series
    label_columns: tuple[str | None, ...] = ()

    @classmethod
    def of(cls, table: Table) -> Self:
        """Find the date and the place by their usual headers, or the date by its look."""
        place = table.find(*PLACES)
        places = table.names(place) if place else pd.Series("", table.cells.index)
        places = places if (places != "").any() else pd.Series(EVERYWHERE, table.cells.index)
        parts = [table.find(*names) for names in (_YEARS, ("month", "月/Month"), ("day", "日/Day"))]
        if all(parts) and not table.find("date"):
            year, month, day = (table.cells[part].str.removesuffix(".0") for part in parts)
            written = year + "-" + month + "-" + day
            dates = replace(table, cells=written.to_frame("date")).dates("date")
            return cls(table, dates, written, places, (place, *parts))
        column, dates = _find_dates(table)
        return cls(table, dates, table.cells[column], places, (place, column))

    def at(self, place: str) -> Self:
        """Give a place to a table that names none."""
        return replace(self, places=self.places.replace(EVERYWHERE, place))

    def numeric_columns(self, words: Mapping[str, float] | None = None) -> list[str]:
        """The columns that hold measurements, not labels or text."""
        table = self.table
        labels = {*self.label_columns, table.find(*RELEASES), *table.unnamed}
        dates = set(map(header_key, DATES))
        sample = replace(table, cells=table.cells.iloc[:: 1 + len(table.cells) // 5000])
        found = []
        for column in table.columns:
            key = header_key(column)
            if column in labels or key in dates or _NUMBERED_LABELS.fullmatch(key):
                continue
            values, blank = _values(sample, column, words or {})
            if not blank.all() and values[~blank].notna().mean() >= 0.5:
                found.append(column)
        return found

    def period(self, default: int) -> int:
        """Return 1 for daily rows and 7 for weekly ones, or refuse the table."""
        name = self.table.name
        if self.written_dates.nunique() > 3 * self.dates.nunique() + self.dates.isna().sum():
            raise TocsinError(f"{name} has several times in a day. Daily or weekly data is needed.")
        days = pd.DataFrame({"place": self.places, "date": self.dates}).dropna().drop_duplicates()
        steps = days.sort_values("date").groupby("place")["date"].diff().dt.days.dropna()
        if steps.empty:
            return default
        if (steps % 7 == 0).mean() > 0.6 and not _one_a_month(days["date"]):
            return 7
        step = int(steps.mode().iloc[0])
        if step < 7:
            return 1
        if step == 7:
            return 7
        if 28 <= step <= 31:
            raise _monthly(name)
        raise TocsinError(f"{name} has dates about {step} days apart. Daily or weekly data is needed.")

    def facts(
        self,
        variables: Mapping[str, str | pd.Series],
        days: int,
        *,
        words: Mapping[str, float] | None = None,
        sundays_start_weeks: bool = False,
    ) -> pd.DataFrame:
        """Return a row for each filled cell of these columns. `words` gives values to cells like "Trace"."""
        if not variables:
            raise self.table.lacks("column of numbers")
        rows = self._rows(days, sundays_start_weeks)
        parts = []
        for column, variable in variables.items():
            values, blank = _values(self.table, column, words or {})
            unreadable = self.table.cells[column][values.isna() & ~blank]
            problem = rows["problem"].fillna(_quoted(unreadable) + f" in '{column}' is not a number")
            parts.append(rows.assign(variable=variable, value=values, problem=problem.fillna(""))[~blank])
        facts = pd.concat(parts).rename_axis("line").reset_index()
        return facts[COLUMNS].astype({"location": "str", "variable": "str", "problem": "str", "line": int})

    def _rows(self, days: int, sundays_start_weeks: bool) -> pd.DataFrame:
        table = self.table
        problem = pd.Series(index=table.cells.index, dtype="str")
        problem[table.overflowing] = "the row has more cells than the header"
        problem = problem.fillna(_quoted(self.written_dates[self.dates.isna()]) + " is not a date")
        problem[problem.isna() & (self.places == "")] = "the row names no place"
        released = pd.Series(pd.NaT, table.cells.index, dtype="datetime64[us]")
        if column := table.find(*RELEASES):
            released, written = table.dates(column), table.cells[column]
            unreadable = written[released.isna() & ~is_missing(written)]
            problem = problem.fillna(_quoted(unreadable) + f" in '{column}' is not a date")
        starts = days == 7 and self._labels_first_day(sundays_start_weeks)
        dates = self.dates + pd.Timedelta(days=6 if starts else 0)
        return pd.DataFrame(
            {"location": self.places, "date": dates, "days": days, "released": released, "problem": problem}
        )

    def _labels_first_day(self, sundays_start_weeks: bool) -> bool:
        labels = {header_key(column) for column in self.label_columns if column}
        if labels & set(map(header_key, WEEK_ENDS)):
            return False
        if "from" in labels or any(map(_START.search, labels)):
            return True
        return sundays_start_weeks and (self.dates.dropna().dt.day_name() == "Sunday").mean() > 0.5


def _find_dates(table: Table) -> tuple[str, pd.Series]:
    named = [column for name in DATES if (column := table.find(name))]
    release = table.find(*RELEASES)
    sample = table.cells.head(100)
    by_look = [
        name for name in table.columns if name != release and sample[name].map(looks_like_date).mean() > 0.5
    ]
    # "Week" may hold dates or week numbers, so a header alone does not settle it.
    for column in [*named, *by_look]:
        if column not in named and len(by_look) > 1:
            raise TocsinError(f"{table.name} has dates in {' and '.join(by_look)}. Name one column 'date'.")
        if sample[column].str.fullmatch(_MONTH).mean() > 0.5:
            raise _monthly(table.name)
        dates = table.dates(column)
        if dates.notna().any():
            return column, dates
    if named:
        raise TocsinError(
            f"{table.name}, column '{named[0]}': {table.cells[named[0]].iloc[0][:40]!r} is not a date. "
            "Write dates as YYYY-MM-DD; week numbers differ between calendars."
        )
    raise table.lacks("column of dates")


def _values(table: Table, column: str, words: Mapping[str, float]) -> tuple[pd.Series, pd.Series]:
    """Return the numbers, and which cells are blank. A word that stands for NaN is a blank."""
    cells, values = table.cells[column], table.numbers(column)
    blank = is_missing(cells)
    for word, value in words.items():
        meant = cells.str.lower() == word
        values, blank = values.mask(meant, value), blank | (meant & pd.isna(value))
    return values, blank


def _quoted(cells: pd.Series) -> pd.Series:
    return cells.str[:60].map(repr).astype("str")


def _one_a_month(dates: pd.Series) -> bool:
    return dates.dt.day.nunique() == 1 or bool(dates.dt.is_month_end.all())


def _monthly(name: str) -> TocsinError:
    return TocsinError(
        f"{name} holds monthly data, and weekly forecasts need weeks. "
        "(Google Trends gives weeks for a span of under five years.)"
    )
