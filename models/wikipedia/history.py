"""An article's series, with every figure that it ever gave. Those with no flag are the current ones."""

import datetime as dt
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from models.wikipedia.entries import SWAPPED, Entry, entries_of
from models.wikipedia.plausibility import FALLING, Point, misfit, odd_increments, odd_totals
from models.wikipedia.revisions import Edit, Series
from models.wikipedia.subject import Subject

SERIES = list(Series._fields)
COLUMN_TYPES = {
    **dict.fromkeys([*SERIES, "bound", "flag"], "str"),
    **dict.fromkeys(["date", "revised_at"], "datetime64[us]"),
    **dict.fromkeys(["value", "version"], "int64"),
    "revision": "Int64",
}
SUPERSEDED, WITHDRAWN = "superseded", "withdrawn"
# The far side of the date line is already in tomorrow.
LONGEST_LEAD = dt.timedelta(days=1)


def history(edits: Sequence[Edit], subject: Subject) -> pd.DataFrame:
    """Return the columns of `COLUMN_TYPES`. `version` counts the edits that have added to the series."""
    by_series: dict[Series, list[Entry]] = defaultdict(list)
    for entry in entries_of(edits, subject.whole):
        by_series[entry.statement.series].append(entry)
        if entry.revision.time and entry.statement.date > entry.revision.time.date() + LONGEST_LEAD:
            entry.flag = entry.flag or "future date"
    flag_swapped_rows(by_series)
    rows = []
    for series, entries in by_series.items():
        settle(entries, series)
        versions = {added: n for n, added in enumerate(dict.fromkeys(e.added for e in entries), 1)}
        rows += [
            (*series, s.bound, e.flag, s.date, e.revision.time, s.value, versions[e.added], e.revision.id)
            for e in entries
            for s in [e.statement]
        ]
    frame = pd.DataFrame(rows, columns=list(COLUMN_TYPES)).astype(COLUMN_TYPES)
    return frame.sort_values([*SERIES, "date", "version"], ignore_index=True)


def point_of(entry: Entry) -> Point:
    return Point(entry.statement.date, entry.statement.value)


def best_of_each_day(entries: Sequence[Entry]) -> list[Entry]:
    """What still stands in the article, else the newest. Of two at once the higher is the later."""
    ranked = sorted(
        (entry for entry in entries if not entry.flag),
        key=lambda entry: (entry.statement.date, entry.removed is None, entry.added, entry.statement.value),
    )
    return [entry for entry in {e.statement.date: e for e in ranked}.values() if not entry.is_withdrawn]


def settle(entries: Sequence[Entry], series: Series) -> None:
    """Leave one figure a day unflagged. Where the best is odd, the one that it replaced has its turn."""
    find_odd = odd_totals if series.basis == "cumulative" else odd_increments
    best = best_of_each_day(entries)
    first_choices = {entry.statement.date for entry in best}
    for at, flag in list(find_odd([point_of(entry) for entry in best])):
        best[at].flag = flag
    trusted = [point_of(entry) for entry in best if not entry.flag]
    lacking = first_choices - {point.date for point in trusted}
    others = [entry for entry in entries if not entry.flag and entry not in set(best)]
    for entry in others if series.basis == "cumulative" else ():
        entry.flag = misfit(point_of(entry), *neighbours(trusted, entry.statement.date))
    stand_ins = best_of_each_day([entry for entry in others if entry.statement.date in lacking])
    for entry in set(others) - set(stand_ins):
        entry.flag = entry.flag or (WITHDRAWN if entry.is_withdrawn else SUPERSEDED)


def neighbours(points: Sequence[Point], date: dt.date) -> tuple[Point | None, Point | None]:
    first, last = (find(points, date, key=lambda point: point.date) for find in (bisect_left, bisect_right))
    return points[first - 1] if first else None, points[last] if last < len(points) else None


def flag_swapped_rows(by_series: dict[Series, list[Entry]]) -> None:
    """Two totals entered together in each other's column: one falls, and each fits the other's past."""
    together: dict[tuple, list[tuple[Entry, Point]]] = defaultdict(list)
    for series, entries in by_series.items():
        if series.basis == "cumulative" and series.origin != "prose":
            points = [point_of(entry) for entry in best_of_each_day(entries)]
            for entry in entries:
                if not entry.flag and (before := neighbours(points, entry.statement.date)[0]):
                    together[series.origin, entry.added, entry.statement.date].append((entry, before))
    for row in together.values():
        for low, its_past in (pair for pair in row if misfit(point_of(pair[0]), pair[1], None) == FALLING):
            for high, other_past in row:
                if are_exchanged(low.statement.value, its_past.value, high.statement.value, other_past.value):
                    low.flag = high.flag = SWAPPED


def are_exchanged(low: int, its_past: int, high: int, other_past: int) -> bool:
    as_written = abs(low - its_past) + abs(high - other_past)
    exchanged = (high - its_past) + (low - other_past)
    return high >= its_past and low >= other_past and 2 * exchanged < as_written
