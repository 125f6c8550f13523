"""Whether an edit put figures in each other's columns, or put them back."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from models.wikipedia.revisions import Series, Statement

Values = Mapping[Series, Mapping[dt.date, int]]


def swapped_series(gone: Sequence[Statement], new: Sequence[Statement]) -> set[Series]:
    """Those of which most changed figures came from another series, in exchange for their own."""
    before = {(s.series, s.written_day): s.value for s in gone if s.series.origin != "prose"}
    moves: dict[tuple[str, int, int], list[Series]] = defaultdict(list)
    for statement in new:
        if (old := before.get((statement.series, statement.written_day))) not in (None, statement.value):
            moves[statement.written_day, old or 0, statement.value].append(statement.series)
    changed = Counter(series for own in moves.values() for series in own)
    exchanged = Counter(
        series for (day, old, value), own in moves.items() if (day, value, old) in moves for series in own
    )
    return {series for series, count in exchanged.items() if 2 * count > changed[series]}


def added_disorder(values: Values, swapped: set[Series], new: Sequence[Statement]) -> int:
    """Negative if the edit leaves the series in better order than it found them."""
    before = {series: dict(values[series]) for series in swapped}
    after = {series: dict(own) for series, own in before.items()}
    for statement in new:
        after.get(statement.series, {})[statement.date] = statement.value
    return disorder(after) - disorder(before)


def disorder(values: Values) -> int:
    """How often a total falls, or deaths exceed cases."""
    faults = 0
    for series, own in values.items():
        cases = values.get(series._replace(measure="cases"), {})
        faults += sum(value > cases.get(date, value) for date, value in own.items())
        faults += series.basis == "cumulative" and sum(own[b] < own[a] for a, b in pairwise(sorted(own)))
    return faults
