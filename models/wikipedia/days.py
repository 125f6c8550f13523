"""Dates in an article, which often leave their year, or their month, to the context."""

import calendar
import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

from models.text.dates import IN_DIGITS, LEEWAY, MONTHS, YEAR, When, calendar_date, match_date
from models.text.words import WORD, fold
from models.wikipedia.revisions import Day

NO_YEAR = 2400
"""A leap year that no text names. A date with no year falls in it when read as if published on `UNDATED`."""
UNDATED = dt.date(NO_YEAR, 12, 31) - LEEWAY
CITATION = re.compile(r"\{\{\s*cit[^{}]*", re.I)
CITED = re.compile(r"\|\s*(?:access-?)?date\s*=\s*([^|}\n]{8,20})")
ANOTHER_DATE = re.compile(r"first|index|arriv|last (case|death)|onset|start|began|declar|birth|since", re.I)
# A section may run a little past the month that it is named for, and a source may be older than the text.
PAST_A_HEADING, PAST_A_SOURCE = dt.timedelta(days=31), dt.timedelta(days=160)
A_YEAR = dt.timedelta(days=365)


def is_on_calendar(when: When, text: str) -> bool:
    """ "Monday" and "last week" mean nothing in a page that is rewritten."""
    is_named = when.is_absolute or any(fold(word[0]) in MONTHS for word in WORD.finditer(text))
    return is_named and when.date is not None and when.grain in ("day", "month")


@lru_cache(maxsize=2**15)
def dates_in(text: str) -> tuple[When, ...]:
    written = ["", *(match[0] for match in WORD.finditer(text))]  # A month that comes first is passed over.
    words, found, start = [fold(word) for word in written], [], 1
    while start < len(words):
        end, when = match_date(words, written, start, UNDATED) or (start + 1, None)
        if when and is_on_calendar(when, " ".join(words[start:end])):
            found.append(when)
        start = end
    return tuple(found)


def column_dates(cells: Sequence[str]) -> list[When | None]:
    """The last date in each cell. Dates in digits take the one order that fits all of them, if one does."""
    digits = [found.groups() for cell in cells if (found := IN_DIGITS.fullmatch(cell)) and len(found[1]) < 3]
    orders = [at for at in (0, 1) if all(int(parts[at]) <= 12 for parts in digits)]
    dates: list[When | None] = []
    for cell in cells:
        found = IN_DIGITS.fullmatch(cell)
        if found and len(found[1]) < 3 and len(orders) == 1:
            *parts, year = map(int, found.groups())
            date = calendar_date(year + 2000 * (year < 100), parts[orders[0]], parts[1 - orders[0]], None)
            dates.append(When(date, "day", True) if date else None)
        else:
            dates.append((None, *dates_in(cell))[-1])
    return dates


def newest_cited(wikitext: str) -> dt.date | None:
    cited = (when for text in CITED.findall("\n".join(CITATION.findall(wikitext))) for when in dates_in(text))
    return max((when.date for when in cited if when.date and when.is_absolute), default=None)


def last_day(when: When) -> dt.date:
    assert when.date is not None
    return when.date if when.grain == "day" else month_end(when.date)


def month_end(date: dt.date) -> dt.date:
    return date.replace(day=calendar.monthrange(date.year, date.month)[1])


def on_or_before(date: dt.date, limit: dt.date) -> dt.date:
    """The same day of the year, as late as can be."""
    return in_year(date, limit.year - ((date.month, date.day) > (limit.month, limit.day)))


def in_year(date: dt.date, year: int) -> dt.date:
    return month_end(dt.date(year, date.month, 1)) if date == month_end(date) else date.replace(year=year)


@dataclass(frozen=True)
class Calendar:
    """`today` is the revision's day, and `latest` the last that a date with no year can mean."""

    today: dt.date
    latest: dt.date
    year: str = ""
    period: When | None = None

    @classmethod
    def around(cls, today: dt.date, titles: Sequence[str], wikitext: str) -> Self:
        """`titles` are the headings and caption above the text, outermost first."""
        years = [word[0] for title in titles for word in WORD.finditer(title) if YEAR.fullmatch(word[0])]
        period = (None, *(when for title in titles for when in dates_in(title)))[-1]
        latest = today + LEEWAY
        if years and period:
            latest = min(latest, in_year(last_day(period), int(years[-1])) + PAST_A_HEADING)
        elif years:
            latest = min(latest, dt.date(int(years[-1]), 12, 31))
        elif (cited := newest_cited(wikitext)) and today - cited > A_YEAR:
            latest = cited + PAST_A_SOURCE
        return cls(today, latest, "".join(years[-1:]), period)

    def day(self, when: When | None) -> Day:
        """With no date of its own a figure is of its section's day or month, else of the revision."""
        when = when or self.period
        if when is None or when.date is None:
            return Day("", self.today)
        first = when.date if when.is_absolute else on_or_before(when.date, self.latest)
        return self.placed(when, first.year)

    def placed(self, when: When, year: int) -> Day:
        end = last_day(when)
        date = in_year(end, year)
        # A month that is still running has only got as far as the revision.
        is_running = when.grain == "month" and date.replace(day=1) <= self.today < date
        written = str(end) if when.is_absolute else f"{self.year} {end:%m-%d}"
        return Day(written, self.today if is_running else date)

    def days(self, sequence: Sequence[When | None]) -> list[Day | None]:
        """For the dates along a table or an axis, which may run either way, and across new years."""
        dated = [(at, when, last_day(when)) for at, when in enumerate(sequence) if when]
        steps = [(b.month, b.day) >= (a.month, a.day) for (*_, a), (*_, b) in pairwise(dated)]
        if 2 * sum(steps) < len(steps):
            dated.reverse()
        years_on = [0]
        for (*_, before), (*_, date) in pairwise(dated):
            years_on.append(years_on[-1] + round((before.month - date.month) / 12))
        anchors = [
            date.year - on for (_, when, date), on in zip(dated, years_on, strict=False) if when.is_absolute
        ]
        start = anchors[0] if anchors else dated and self.day(dated[-1][1]).date.year - years_on[-1]
        days: list[Day | None] = [None] * len(sequence)
        for (at, when, date), on in zip(dated, years_on, strict=False):
            start = date.year - on if when.is_absolute else start
            days[at] = self.placed(when, min(max(int(start or 0) + on, 1), NO_YEAR))
        return days
