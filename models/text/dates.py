"""Dates in English text, resolved against the day of publication."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from models.text.numbers import match_number

MONTH_NAMES = "january february march april may june july august september october november december".split()
MONTHS = {name[:size]: n for n, name in enumerate(MONTH_NAMES, 1) for size in (3, 9)} | {"sept": 9}
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
DAYS_AGO = {"today": 0, "tonight": 0, "yesterday": 1}
DAYS_IN = {"day": 1, "week": 7, "weekend": 7, "month": 30, "year": 365, "decade": 3650, "century": 36500}
FIRST_WORDS = frozenset([*MONTHS, *WEEKDAYS, *DAYS_AGO, "last", "this"])
DAY = re.compile(r"(0?[1-9]|[12]\d|3[01])(st|nd|rd|th)?")
YEAR = re.compile(r"1[3-9]\d\d|20\d\d")
IN_DIGITS = re.compile(r"(\d+)[-/.](\d\d?)[-/.](\d+)")
BEFORE_A_YEAR = frozenset(
    """in since during from until by of to between and early late mid for the year a an before after
    through throughout around than with on summer winter spring autumn fall ( [ - – / ,""".split()
)
PEOPLE = frozenset("cases people deaths patients persons infections new confirmed suspected".split())
# A notice may be edited, or be a time zone ahead, so a date just after publication is not last year's.
LEEWAY = dt.timedelta(days=20)


@dataclass(frozen=True, slots=True)
class When:
    """`date` is None when it cannot be resolved; a month or a year stands for its first day."""

    date: dt.date | None
    grain: str  # day, week, month or year
    is_absolute: bool = False

    def age(self, published: dt.date | None) -> str:
        """How long before publication this was: now, months, old, ahead, or dated where that is unknown."""
        if self.date is None:
            return "now" if self.grain in ("day", "week") else "months" if self.grain == "month" else "old"
        if published is None:
            return "old" if self.date.year < 1990 else "dated"
        if self.date > published + LEEWAY:
            return "ahead"
        if self.grain == "year" and not self.is_absolute and self.date.year < published.year:
            return "old"  # "Last year" sets a figure apart even on 2 January.
        days = (published - self.date).days - DAYS_IN[self.grain]
        return "now" if days <= 30 else "old" if days > 300 or self.grain == "year" else "months"


def match_date(
    words: Sequence[str], written: Sequence[str], start: int, published: dt.date | None
) -> tuple[int, When] | None:
    """Return the end and the meaning of the date that begins at `start`."""
    word, ahead = words[start], [*words[start + 1 : start + 8], "", "", "", ""]
    if word in WEEKDAYS:
        return start + 1, ago(published, (published.weekday() - WEEKDAYS.index(word)) % 7 if published else 0)
    if word in DAYS_AGO:
        return start + 1, ago(published, DAYS_AGO[word])
    if word in ("last", "this") and ahead[0] in DAYS_IN:
        return start + 2, units_ago(published, word == "last", ahead[0])
    if parts := IN_DIGITS.fullmatch(word):
        return start + 1, date_in_digits(*map(int, parts.groups()))
    if found := match_calendar_date(words, written, start, published):
        return found
    if YEAR.fullmatch(word) and ahead[0] not in PEOPLE and is_year(words, start):
        return start + 1, When(dt.date(int(word), 1, 1), "year", True)
    unit = ahead[0].replace("ies", "y").removesuffix("s")
    if ahead[1] == "ago" and unit in DAYS_IN and (number := match_number(words, start)):
        return start + 3, units_ago(published, number[1].value, unit)
    return None


def is_year(words: Sequence[str], at: int) -> bool:
    before = ["", "", *words[max(at - 2, 0) : at]]
    if before[-2] in ("total", "toll", "more", "rose", "risen", "up"):
        return False
    return before[-1] in BEFORE_A_YEAR or before[-1] in (")", "h1n1") or at == 0


def match_calendar_date(
    words: Sequence[str], written: Sequence[str], start: int, published: dt.date | None
) -> tuple[int, When] | None:
    """3 May 2024, the 3rd of May, 1-3 May, May 3, 2024, May 2024, or May alone."""
    ahead, at, day = [*words[start : start + 9], *[""] * 9], 0, None
    if DAY.fullmatch(ahead[0]):
        at = 2 if ahead[1] in ("-", "–", "to", "and") and DAY.fullmatch(ahead[2]) else 0
        day, at = ahead[at], at + 1 + (ahead[at + 1] == "of")
    month = MONTHS.get(ahead[at])
    if month is None or (written[start + at].islower() and ahead[at] in ("may", "march", "mar")):
        return None
    is_short = ahead[at] not in MONTH_NAMES
    at += 1 + (is_short and ahead[at + 1] == "." and ahead[at + 2][:1].isdigit())
    if day is None and DAY.fullmatch(ahead[at]) and ahead[at + 1] not in PEOPLE:
        day, at = ahead[at], at + 1
    comma = ahead[at] == ","
    year = None
    is_count = ahead[at + comma + 1] in PEOPLE and (comma or ahead[at] < "1990")
    if YEAR.fullmatch(ahead[at + comma]) and not is_count:
        year, at = int(ahead[at + comma]), at + comma + 1
    if day is None and year is None and (is_short or start == 0):
        return None
    date = calendar_date(year, month, int(day.rstrip("stndrh")) if day else 1, published)
    return start + at, When(date, "day" if day else "month", year is not None)


def calendar_date(year: int | None, month: int, day: int, published: dt.date | None) -> dt.date | None:
    """A date with no year is the latest one that is not well after publication."""
    if year is None and published is not None:
        latest = published + LEEWAY
        year = latest.year - ((month, day) > (latest.month, latest.day))
    with suppress(ValueError):
        return dt.date(year, month, day) if year else None
    return None


def date_in_digits(first: int, second: int, third: int) -> When:
    """03/04/2024 may be in March or April, so it stays unresolved."""
    orders = [(first, second, third)] if first > 31 else [(third, second, first), (third, first, second)]
    dates = {calendar_date(year, month, day, None) for year, month, day in orders} - {None}
    return When(dates.pop() if len(dates) == 1 else None, "day", True)


def ago(published: dt.date | None, days: int, grain: str = "day") -> When:
    is_in_range = published is not None and days < published.toordinal()
    return When(published - dt.timedelta(days) if published and is_in_range else None, grain)


def units_ago(published: dt.date | None, units: int, unit: str) -> When:
    if DAYS_IN[unit] < DAYS_IN["year"]:
        return ago(published, units * DAYS_IN[unit], unit.removesuffix("end"))
    if published is None:
        return When(None, "year" if units else "month")
    return When(calendar_date(published.year - units * DAYS_IN[unit] // 365, 1, 1, None), "year")
