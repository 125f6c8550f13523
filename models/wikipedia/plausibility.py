"""Figures that do not fit the series around them."""

import datetime as dt
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

JUMP, FALLING = "impossible jump", "falling total"
AHEAD = 5
# A total may be revised down, but hardly to under half. Small counts do what they like.
DEEPEST_REVISION, SLACK = 0.5, 10
FAR_ABOVE = 1.5
STRAY = dt.timedelta(days=300)


class Point(NamedTuple):
    date: dt.date
    value: int


def is_too_steep(before: Point, point: Point) -> bool:
    return point.value > before.value * (3 + (point.date - before.date).days / 2) + 10 * SLACK


def is_far_above(value: int, later: float) -> bool:
    return value > FAR_ABOVE * later + SLACK


def odd_totals(points: Sequence[Point]) -> Iterator[tuple[int, str]]:
    """Yield positions in a running total, oldest first. After a real revision only the fall is flagged."""
    level: Point | None = None
    for at, point in enumerate(points):
        ahead = [later.value for later in points[at + 1 : at + 1 + AHEAD]]
        if not level and ahead and point.value > ahead[0] and points[at + 1].date - point.date > STRAY:
            yield at, "stray date"
            continue
        if level and point.value < level.value:
            yield at, FALLING
            stays_low = [value for value in ahead if point.value <= value < level.value]
            is_near = point.value + SLACK >= DEEPEST_REVISION * level.value
            if (is_near and ahead and ahead[0] < level.value) or len(stays_low) == AHEAD:
                level = point
            continue
        fitting = [value for value in ahead if not level or value >= level.value]
        is_borne_out = bool(fitting) and not is_far_above(point.value, median(fitting))
        is_belied = len(fitting) > (level is None) and not is_borne_out
        if is_belied or (level and not is_borne_out and is_too_steep(level, point)):
            yield at, JUMP
        else:
            level = point


def odd_increments(points: Sequence[Point]) -> Iterator[tuple[int, str]]:
    values = sorted(point.value for point in points)
    if len(values) > AHEAD and values[-1] > 100 * values[-2] + 10 * SLACK:
        yield max(range(len(points)), key=lambda at: points[at].value), JUMP


def misfit(point: Point, before: Point | None, after: Point | None) -> str:
    """Judge a total against its trusted neighbours."""
    if before and point.value < before.value:
        return FALLING
    is_high = is_far_above(point.value, after.value) if after else before and is_too_steep(before, point)
    return JUMP if is_high else ""
