"""What a cell looks like, and how to read a long column quickly."""

import re
from collections.abc import Callable

import pandas as pd

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "–", "—", ".", "..", "...", "x", "***"}

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"([a-z]+,? )?(\d{{1,4}}([-/.] ?)\d\d?\3\d{{1,4}}|\d{{4}}-\d\d|\d\d?[-/ ]?{_MONTH}[-/ ]?\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([t ]\d\d?:.*)?",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+<]?\d[\d.,\s]*(e[-+]?\d+)?%?", re.IGNORECASE)

# Narrower than NFKC, which would read a footnote mark in "12²" as a digit.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u00a0\u2009\u202f\u3000\u2212\u2019", "    -'"
)


def looks_like_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def looks_like_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or looks_like_date(cell)


def is_missing(cells: pd.Series) -> pd.Series:
    """For numbers and dates only: as a place or an id, "NA" and "X" are names."""
    return cells.str.lower().isin(MISSING)


def to_ascii(cells: pd.Series) -> pd.Series:
    return cells if cells.str.isascii().all() else cells.str.translate(_TO_ASCII)


def once_each(cells: pd.Series, read: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Apply `read` to the distinct cells only."""
    codes, distinct = pd.factorize(cells)
    return read(pd.Series(distinct, dtype="str")).take(codes).set_axis(cells.index)


class AmbiguousError(ValueError):
    """A column can be read in two ways. The table adds the file and the column to the message."""
