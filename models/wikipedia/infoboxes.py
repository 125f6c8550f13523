"""The figures in an outbreak's infobox."""

import re
from collections.abc import Iterator

import wikitextparser as wtp

from models.text.documents import Kind
from models.text.numbers import Number
from models.text.reading import Reader
from models.wikipedia.days import ANOTHER_DATE, UNDATED, Calendar, dates_in
from models.wikipedia.labels import figures, label
from models.wikipedia.markup import plain
from models.wikipedia.revisions import MOST_PEOPLE, WHOLE, Series, Statement, stated

OUTBREAK = re.compile(r"infobox-.*(outbreak|epidemic|pandemic)")
FIELDS: dict[str, Kind] = {
    "confirmed_cases": "cases",
    "total_cases": "cases",
    "cases": "cases",
    "deaths": "deaths",
    "hospitalized_cases": "hospitalised",
    "hospitalised_cases": "hospitalised",
}
ASIDE = re.compile(r"\([^()]*\d[^()]*\)")
AT_LEAST = re.compile(r"[≥>]|\d\+|at least|over|more than", re.I)
ABOUT = re.compile(r"[~≈]|about|around|approx", re.I)
RANGE = re.compile(r"\d ?(?:[–—-]|to) ?\d")


def fields_of(infobox: wtp.Template) -> dict[str, str]:
    return {"_".join(argument.name.lower().split()): argument.value for argument in infobox.arguments}


def infobox_statements(infobox: wtp.Template, reader: Reader, calendar: Calendar) -> Iterator[Statement]:
    """A field may list several figures. The first for each place is read, and estimates are not."""
    given = {name: plain(value) for name, value in fields_of(infobox).items() if name in FIELDS}
    dates = {name: () if ANOTHER_DATE.search(text) else dates_in(text) for name, text in given.items()}
    shared = [when for own in dates.values() for when in own]
    seen = set()
    for name, text in given.items():
        day = calendar.day((*dates[name], *shared, None)[0])
        for line in ASIDE.sub("", text).splitlines():
            # In a sentence 1850 would be a year.
            numbers = [value for value, _ in figures(line)] or [
                number.value
                for sentence in reader.sentences(line, None, UNDATED)
                for _, number in sentence.find(Number)
                if number.can_count
            ]
            own = label(re.split(r"(?<=[a-z)])[,;]", line)[0])
            series = Series("infobox", own.place or WHOLE, FIELDS[name], "cumulative")
            if (
                not numbers
                or own.is_other
                or series in seen
                or RANGE.search(line)
                or numbers[0] >= MOST_PEOPLE
            ):
                continue
            seen.add(series)
            bound = "≥" if AT_LEAST.search(line) else "~" if ABOUT.search(line) else ""
            yield stated(series, numbers[0], day, bound, is_latest=True)
