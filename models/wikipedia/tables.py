"""The figures in a table. Dates, places and measures may each run down its side or along its top."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from models.text.dates import When
from models.wikipedia.days import ANOTHER_DATE, Calendar, column_dates, dates_in
from models.wikipedia.grids import Cell, Grid
from models.wikipedia.labels import Label, figures, joined, label, named_place
from models.wikipedia.revisions import WHOLE, Day, Series, Statement, stated

PLACE_HEADER = re.compile(
    r"\b(countr|nation|territor|location|place|province|region|state|district|count[yi]|area|zone|cit[yi]"
    r"|governorate|department|prefecture|municipalit|oblast|division|island|wilaya)",
    re.I,
)
DATE_HEADER = re.compile(r"\b(date|day|week|month|as of|updated?|report)\b", re.I)
UPDATED = re.compile(r"as of|updated?\b|as at", re.I)
NEW_ONLY = re.compile(r"\b[Nn]ew (\w+ )?(cases|deaths|infections)")
A_YEAR = re.compile(r"(19|20)\d\d")
# Running totals are revised now and then, but not this often.
MOST_FALLS = 0.25


class Axis(NamedTuple):
    """What the names of one row, or the headers of one column, say."""

    label: Label
    day: Day | None


def table_statements(grid: Grid, headings: Sequence[str], today: dt.date, wikitext: str) -> list[Statement]:
    notes = [row[0].text for row in grid.rows if is_note(row)]
    rows = [row for row in grid.rows if not is_note(row)]
    head = list(takewhile(is_header, rows))
    body = [row for row in rows[len(head) :] if not is_header(row)]
    if not head or not body:
        return []
    calendar = Calendar.around(today, [*headings, grid.caption], wikitext)
    headers = [list(dict.fromkeys(column)) for column in zip(*head, strict=True)]
    sides = row_axes(body, headers, calendar)
    if sides is None:
        return []
    tops = column_axes(headers, calendar)
    titles = [label(text) for text in (*headings[-1:], grid.caption, *notes[:1])]
    title = joined(
        Label(own.measures, own.basis, own.place if own.is_total is False else None) for own in titles
    )
    if any(own.is_other for own in titles[:2]) or len(title.measures) > 1:
        title = title._replace(measures=())
    # "Daily cases" may head running totals, but "new cases" cannot.
    if NEW_ONLY.search(grid.caption) and not label(grid.caption).is_total:
        tops = [top._replace(label=top.label._replace(basis=top.label.basis or "new")) for top in tops]
    updates = [when for text in (grid.caption, *notes) if UPDATED.search(text) for when in dates_in(text)]
    return list(read_cells(body, sides, tops, title, calendar.day((None, *updates)[-1])))


def is_note(row: Sequence[Cell]) -> bool:
    return len(row) > 1 and row[0].columns >= len(row)


def is_header(row: Sequence[Cell]) -> bool:
    """Header cells are often typed as plain ones, so it is the lack of figures that tells."""
    return not any(figures(cell.text) for cell in row) and not dates_in(row[0].text)


def column_axes(headers: Sequence[Sequence[Cell]], calendar: Calendar) -> list[Axis]:
    dates = column_dates([" ".join(c.text for c in cells if is_a_date(c.text)) for cells in headers])
    labels = [joined(map(header_label, cells)) for cells in headers]
    return [Axis(*axis) for axis in zip(labels, calendar.days(dates), strict=True)]


def is_a_date(text: str) -> bool:
    return bool(dates_in(text) or re.fullmatch(r"\d+[-/.]\d+[-/.]\d+", text))


def header_label(cell: Cell) -> Label:
    own = label(cell.text)
    if re.search(r"(?<!since )\b(19|20)\d\d\b(?!-\w*[a-z])", cell.text) and not is_a_date(cell.text):
        return own._replace(is_other=True)  # One year's count is no running total.
    if own.is_unknown and cell.is_link and not own.measures and not own.is_other:
        return Label(place=named_place(cell.text))
    if not own.measures and own.rank < 0:  # "Confirmed", on its own.
        return own._replace(is_unknown=False)
    return own._replace(is_unknown=own.is_unknown and not own.measures)


def row_axes(
    body: Sequence[Sequence[Cell]], headers: Sequence[Sequence[Cell]], calendar: Calendar
) -> list[Axis | None] | None:
    """None for the table, or for a row, whose figures are of something else, such as age groups."""
    labels: list[list[Label]] = [[] for _ in body]
    dates: list[When | None] = []
    is_named = False
    for at, (cells, above) in enumerate(zip(zip(*body, strict=True), headers, strict=True)):
        texts, header = [cell.text for cell in cells], " ".join(cell.text for cell in above)
        if is_most(A_YEAR.match(text) for text in texts) and re.search(r"year|outbreak", header, re.I):
            return None
        if is_most(map(figures, texts)) or ANOTHER_DATE.search(header) or label(header).measures:
            continue
        if is_most(found := column_dates(texts)):
            if not dates and (at == 0 or DATE_HEADER.search(header)):
                dates, is_named = found, True
        elif PLACE_HEADER.search(header) or (at == 0 and is_most(map(is_a_place, texts))):
            is_named = True
            for own, text in zip(labels, texts, strict=True):
                own.append(place_label(text))
        elif at == 0 or is_most(label(text).measures for text in texts):
            is_named |= any(label(text).measures for text in texts)
            for own, cell in zip(labels, cells, strict=True):
                own.append(header_label(cell) if label(cell.text).measures else Label(is_other=True))
    if not is_named:
        return None
    is_by_place = any(part.place for own in labels for part in own)
    days = [calendar.day(when) if when else None for when in dates] if is_by_place else calendar.days(dates)
    return [
        None if dates and day is None and not is_by_place else Axis(joined(own), day)
        for own, day in zip(labels, days or [None] * len(body), strict=True)
    ]


def is_most(findings: Iterator | Sequence) -> bool:
    found = [bool(finding) for finding in findings]
    return 2 * sum(found) >= len(found)


def is_a_place(text: str) -> bool:
    return bool(label(text).place) and not label(text).is_unknown


def place_label(text: str) -> Label:
    own = label(text)
    if own.is_total and not own.is_unknown:
        return Label(place=own.place, is_total=True)
    return Label(place=named_place(text)) if text else Label(is_other=True)


def read_cells(
    body: Sequence[Sequence[Cell]],
    sides: Sequence[Axis | None],
    tops: Sequence[Axis],
    title: Label,
    updated: Day,
) -> Iterator[Statement]:
    found: dict[tuple[Series, bool], dict[str, tuple[int, Statement]]] = defaultdict(dict)
    meanings: dict[Label, list[Label | None]] = {}
    for row, side in zip(body, sides, strict=True):
        if side is None:
            continue
        if side.label not in meanings:
            meanings[side.label] = [meaning(title, side.label, top) for top in tops]
        for cell, top, own in zip(row, tops, meanings[side.label], strict=True):
            numbers = figures(cell.text) if own and cell.columns == 1 else ()
            if not own or not numbers:
                continue
            day = side.day or top.day or updated
            is_latest = top.day is None and (side.day is None or side.label.place is not None)
            for measure, (value, bound) in zip(own.measures, numbers, strict=False):
                series = Series("table", own.place or WHOLE, measure, own.basis or "cumulative")
                rivals = found[series, own.basis is None]
                if day.written not in rivals or own.rank > rivals[day.written][0]:
                    rivals[day.written] = own.rank, stated(series, value, day, bound, is_latest)
    yield from settled(found)


def meaning(title: Label, side: Label, top: Axis) -> Label | None:
    own = joined([side, top.label])
    is_blank = top.label == Label() and top.day is None and not side.measures
    if own.is_other or own.is_unknown or is_blank:
        return None
    measures = own.measures or (("cases",) if own.rank < 0 else title.measures)
    place = own.place or (None if own.is_total and not own.basis else title.place)
    basis = own.basis or (None if own.measures else title.basis)
    return own._replace(measures=measures, basis=basis, place=place) if measures else None


def settled(found: dict[tuple[Series, bool], dict[str, tuple[int, Statement]]]) -> Iterator[Statement]:
    """A column that does not say what it is counts new cases if it keeps falling, or stands by a total."""
    for (series, is_unsaid), by_day in found.items():
        own = sorted((statement for _, statement in by_day.values()), key=lambda statement: statement.date)
        falls = sum(later.value < earlier.value for earlier, later in pairwise(own))
        if is_unsaid and falls > max(MOST_FALLS * len(own), 1):
            yield from (replace(statement, series=series._replace(basis="new")) for statement in own)
        elif not is_unsaid or (series, False) not in found:
            yield from own
