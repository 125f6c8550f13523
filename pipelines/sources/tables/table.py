"""A table of text, and the typed readings of its columns."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.tables.cells import AmbiguousError, once_each
from pipelines.sources.tables.dates import read_dates, read_times
from pipelines.sources.tables.numbers import decimal_mark, read_numbers


def header_key(name: str) -> str:
    """Headers match whatever their case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def tidy_name(name: str) -> str:
    """One spelling for names that look the same."""
    return " ".join(re.sub("[\0\u200b\ufeff]", "", unicodedata.normalize("NFC", name)).split())


@dataclass(frozen=True)
class Table:
    """`cells` is indexed by line. `overflowing` lists the lines that run past the last header."""

    name: str
    cells: pd.DataFrame
    title: str = ""
    separator: str = ""
    unnamed: frozenset[str] = frozenset()
    overflowing: pd.Index = field(default_factory=lambda: pd.Index([]))

    @classmethod
    def from_frame(cls, name: str, frame: pd.DataFrame) -> Table:
        """Wrap the records of a JSON reply, numbering them from 1."""
        cells = pd.DataFrame(
            {key: column.astype("str").fillna("").str.strip() for key, column in frame.items()}
        )
        return cls(name, cells.set_axis(range(1, len(cells) + 1)))

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def where(self, kept: pd.Series) -> Table:
        cells = self.cells[kept]
        return replace(self, cells=cells, overflowing=self.overflowing.intersection(cells.index))

    def find(self, *names: str) -> str | None:
        """Return the column that has the earliest of these names."""
        keys = {column: header_key(column) for column in self.columns}
        for wanted in map(header_key, names):
            matches = [column for column, key in keys.items() if key == wanted]
            if len(matches) > 1:
                raise TocsinError(f"{self.name} has both '{matches[0]}' and '{matches[1]}'. Keep one.")
            if matches:
                return matches[0]
        return None

    def require(self, *names: str) -> str:
        if column := self.find(*names):
            return column
        raise self.lacks(f"column '{names[0]}'")

    def lacks(self, what: str) -> TocsinError:
        return TocsinError(f"{self.name} has no {what}. Its header reads: {', '.join(self.columns)[:200]}.")

    def names(self, column: str) -> pd.Series:
        """Places and ids as written, so leading zeros and "NA" stay."""
        cells = self.cells[column]
        damaged = cells[cells.str.contains("\ufffd", regex=False)]
        if len(damaged):
            where = f"{self.name}, line {damaged.index[0]}, column '{column}'"
            raise TocsinError(f"{where}: {damaged.iloc[0]!r} is not UTF-8. Save the file as UTF-8.")
        return once_each(cells, lambda distinct: distinct.map(tidy_name).astype("str"))

    def dates(self, column: str) -> pd.Series:
        """The day as written, whatever time and zone follow it. NaT if blank or unreadable."""
        return self._read(column, read_dates)

    def times(self, column: str, timezone: str = "UTC") -> pd.Series:
        """Date and time, moved to `timezone` where a zone is written. NaT if blank or unreadable."""
        return self._read(column, lambda cells: read_times(cells, timezone))

    def numbers(self, column: str) -> pd.Series:
        """Floats, NaN if blank or unreadable."""
        return self._read(column, lambda cells: read_numbers(cells, self._usual_decimal_mark))

    def _usual_decimal_mark(self, doubtful: str) -> str | None:
        # Spreadsheets write semicolons where the comma is the decimal mark, and commas where it is not.
        if self.separator in ("", ","):
            return "."
        elsewhere = decimal_mark(pd.Series(self.cells.head(200).to_numpy().ravel(), dtype="str"))
        return elsewhere or ("." if "." in doubtful and self.separator != ";" else None)

    def _read(self, column: str, read: Callable[[pd.Series], pd.Series]) -> pd.Series:
        try:
            return read(self.cells[column])
        except AmbiguousError as error:
            raise TocsinError(f"{self.name}, column '{column}': {error}") from error
