"""A farm file's columns under our names, read as ids, times and numbers, with each row's first problem."""

import hashlib
import logging
import unicodedata
from dataclasses import replace

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.farms.headers import Headers
from pipelines.sources.farms.options import FileOptions
from pipelines.sources.tables import Table, read_table
from pipelines.sources.tables.cells import is_missing, once_each

log = logging.getLogger(__name__)

FIRST_YEAR, LAST_YEAR = 1950, 2099
# Taken for an id, one of these would join unrelated farms or vehicles.
NO_ID = ["-", "--", "–", "—", "?", "n/a", "#n/a", "null", "unknown", "미상"]
# So would a long number that Excel has saved as 4.10203E+11.
_ROUNDED_ID = r"\d([.,]\d+)?[eE]\+\d+"


class Sheet:
    def __init__(self, file: RawFile, headers: Headers, options: FileOptions) -> None:
        mapped = {name: header for name, header in options.columns.items() if name in headers}
        known = [*mapped.values(), *(each for usual in headers.values() for each in usual)]
        # In a quiet week, an export of cases or culls is only a header.
        table = read_table(file, known, may_be_empty=True)
        self.columns = _find_columns(table, headers, mapped)
        self.timezone = options.timezone
        self._problems = [pd.Series("The row has more cells than the header", table.overflowing, "str")]
        # The cells of such a row have shifted, so any of them may be someone's name.
        table.cells.loc[table.overflowing] = ""
        self.table = table

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def header(self, name: str) -> str:
        if name not in self:
            lack = self.table.lacks(f"column '{name}'")
            raise TocsinError(f"{lack} Rename the column, or map it as {name}=HEADER.")
        return self.columns[name]

    def filled(self, value: object, dtype: str) -> pd.Series:
        return pd.Series(value, self.table.cells.index, dtype)

    def flag(self, is_bad: pd.Series, reason: str, quoting: str | None = None) -> None:
        """`quoting` names the column whose cell the reason follows."""
        if quoting is None:
            self._problems.append(pd.Series(reason, is_bad.index[is_bad], "str"))
        else:
            header = self.header(quoting)
            self._problems.append(
                "'" + self.table.cells[header][is_bad].str[:40] + f"' in '{header}' {reason}"
            )

    def rows(self, columns: dict[str, pd.Series]) -> pd.DataFrame:
        found = pd.concat(self._problems)
        problems = found[~found.index.duplicated()].reindex(self.table.cells.index, fill_value="")
        return pd.DataFrame(columns).assign(line=problems.index, problem=problems).reset_index(drop=True)

    def text(self, name: str) -> pd.Series:
        """Empty where the file has no such column."""
        return self.table.names(self.columns[name]) if name in self else self.filled("", "str")

    def ids(self, name: str) -> pd.Series:
        header = self.header(name)
        ids = once_each(self.table.names(header), _plain_ids)
        self.flag(ids == "", f"'{header}' has no id")
        is_rounded = once_each(ids, lambda distinct: distinct.str.fullmatch(_ROUNDED_ID))
        self.flag(is_rounded, "is an id that a spreadsheet has rounded. Format the column as text", name)
        return ids

    def farm_ids(self, name: str = "farm_id") -> pd.Series:
        """A file with no column of ids may give each farm's name and address."""
        if name in self or not ("farm_name" in self and "address" in self):
            return self.ids(name)
        ids = self.derived_ids()
        self.flag(ids == "", "The farm's name or address is missing")
        return ids

    def derived_ids(self) -> pd.Series:
        """Empty where the name or the address is."""
        if not ("farm_name" in self and "address" in self):
            return self.filled("", "str")
        names, addresses = (self.table.cells[self.columns[name]] for name in ("farm_name", "address"))
        ids = once_each(names + "\0" + addresses, lambda distinct: distinct.map(_derived_id).astype("str"))
        return ids.mask(is_missing(names) | is_missing(addresses), "")

    def join(self, first: str, second: str) -> None:
        """Make `second` hold both cells, as for a date and the time of day beside it."""
        cells = self.table.cells
        joined = (cells[self.header(first)] + " " + cells[self.header(second)]).str.strip()
        self.table = replace(self.table, cells=cells.assign(**{self.header(second): joined}))

    def times(self, name: str, *, required: bool = True, excused: pd.Series | None = None) -> pd.Series:
        """In the `excused` rows, a bad cell is ignored and the row is kept."""
        if name not in self and not required:
            return self.filled(pd.NaT, "datetime64[us]")
        times = self.table.times(self.header(name), self.timezone)
        is_unread = times.isna() if required else self._is_unread(name, times)
        is_absurd = (times < pd.Timestamp(FIRST_YEAR, 1, 1)) | (times >= pd.Timestamp(LAST_YEAR + 1, 1, 1))
        excused = self.filled(False, "bool") if excused is None else excused
        self.flag(is_unread & ~excused, "is not a date", name)
        self.flag(is_absurd & ~excused, f"is not in the years {FIRST_YEAR} to {LAST_YEAR}", name)
        if ignored := ((is_unread | is_absurd) & excused).sum():
            log.warning(
                "%s: cells of %s that are not dates, and ignored: %d.", self.table.name, name, ignored
            )
        return times.mask(is_absurd)

    def dates(self, name: str, *, required: bool = True, excused: pd.Series | None = None) -> pd.Series:
        return self.times(name, required=required, excused=excused).dt.normalize()

    def numbers(self, name: str) -> pd.Series:
        numbers = self.table.numbers(self.header(name))
        # Not quoted, since people write an address where they have no coordinates.
        self.flag(self._is_unread(name, numbers), f"'{self.header(name)}' is not a number")
        return numbers

    def _is_unread(self, name: str, values: pd.Series) -> pd.Series:
        return values.isna() & ~is_missing(self.table.cells[self.header(name)])


def _find_columns(table: Table, headers: Headers, mapped: dict[str, str]) -> dict[str, str]:
    """A column serves under one name only, and the operator's mapping has the first choice."""
    found = {name: column for name, header in mapped.items() if (column := table.find(header))}
    for name, usual in headers.items():
        free = (column for column in map(table.find, usual) if column and column not in found.values())
        if name not in found and (column := next(free, None)):
            found[name] = column
        if name in mapped and name not in found:
            log.warning("%s has no column '%s' to read as %s.", table.name, mapped[name], name)
    return found


def _plain_ids(written: pd.Series) -> pd.Series:
    return written.str.replace(r"^(\d+)\.0+$", r"\1", regex=True).mask(written.str.lower().isin(NO_ID), "")


def _derived_id(name_and_address: str) -> str:
    plain = "".join(unicodedata.normalize("NFKC", name_and_address).casefold().split())
    return "farm-" + hashlib.sha256(plain.encode()).hexdigest()[:12]
