"""The figures in medical-cases charts and in graph templates."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

import wikitextparser as wtp

from models.text.documents import Kind
from models.wikipedia.days import Calendar, column_dates, dates_in
from models.wikipedia.labels import figures, joined, label, section_place
from models.wikipedia.markup import NOTES, plain
from models.wikipedia.revisions import Series, Statement, stated

DATA_LINE = re.compile(r"^(?:\|\s*data\s*=)?[ \t]*(\d{4}-\d\d-\d\d[ \t]*;.*)", re.M)
# Both syntaxes give a date, then deaths, recoveries and all cases.
POSITIONS: dict[Kind, int] = {"deaths": 1, "cases": 3}
LOCATION = re.compile(r"\|\s*location\s*=((?:\[\[.*?\]\]|[^|\n])*)")
Y_VALUES = re.compile(r"y\d*")


def chart_place(wikitext: str, headings: Sequence[str]) -> str:
    given = LOCATION.search(wikitext)
    return (given and label(plain(given[1])).place) or section_place(headings)


def data_statements(wikitext: str, place: str, today: dt.date) -> Iterator[Statement]:
    for line in DATA_LINE.findall(wikitext):
        yield from bar_statements(NOTES.sub("", line).split(";"), place, today)


def row_statements(row: wtp.Template, place: str, today: dt.date) -> Iterator[Statement]:
    return bar_statements([argument.value for argument in row.arguments if argument.positional], place, today)


def bar_statements(fields: Sequence[str], place: str, today: dt.date) -> Iterator[Statement]:
    """A bar with no date stands for days on which nothing changed."""
    for when in dates_in(fields[0].strip() if fields else "")[:1]:
        day = Calendar(today, today).day(when)
        for measure, at in POSITIONS.items():
            terms = [figures(plain(term)) for term in "".join(fields[at : at + 1]).split("+")]
            if all(terms):
                series = Series("chart", place, measure, "cumulative")
                yield stated(series, sum(term[0][0] for term in terms), day)


def graph_statements(graph: wtp.Template, place: str, calendar: Calendar) -> Iterator[Statement]:
    given = {argument.name.strip().lower(): plain(argument.value) for argument in graph.arguments}
    days = calendar.days(column_dates([text.strip() for text in given.get("x", "").split(",")]))
    axis = label(given.get("yaxistitle", ""))
    for name in filter(Y_VALUES.fullmatch, given):
        title = label(given.get(f"{name}title", ""))
        own = joined([axis._replace(is_other=axis.is_other and not title.measures), title])
        cells = given[name].rstrip(", \n").split(",")
        is_a_part = title.is_unknown and not title.measures
        if len(own.measures) != 1 or own.is_other or is_a_part or len(cells) > len(days):
            continue
        values = [(day, found[0]) for day, cell in zip(days, cells, strict=False) if (found := figures(cell))]
        basis = own.basis or ("new" if given.get("type", "").endswith("rect") else "cumulative")
        series = Series("chart", own.place or place, own.measures[0], basis)
        yield from (stated(series, value, day, bound) for day, (value, bound) in values if day)
