"""Which reports are of one outbreak, and what its totals are."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from models.text.documents import KINDS

Report = Any
"""A row with the columns of `merging.COLUMN_TYPES`, and None for what is missing."""

# Those of over 900,000 square kilometres.
LARGE_COUNTRIES = frozenset(
    {"AGO", "ARG", "AUS", "BOL", "BRA", "CAN", "CHN", "COD", "COL", "DZA", "EGY", "ETH", "GRL", "IDN"}
    | {"IND", "IRN", "KAZ", "LBY", "MEX", "MLI", "MNG", "MRT", "NER", "NGA", "PER", "RUS", "SAU", "SDN"}
    | {"TCD", "TZA", "USA", "VEN", "ZAF"}
)
DISTANT_KM = 600
EARTH_RADIUS_KM = 6371
DEEPEST_REVISION = 0.5


def is_local(report: Report) -> bool:
    return report.precision in ("town", "region")


@dataclass
class Total:
    """One of an outbreak's running totals, with the report that it comes from."""

    value: int | None = None
    report: Report = None
    replaced: set[int] = field(default_factory=set)

    def update(self, value: int | None, report: Report, silence: pd.Timedelta) -> None:
        if value is None or (self.value is not None and not self._gives_way(value, report, silence)):
            return
        if self.value is not None and self.value != value:
            self.replaced.add(self.value)
        self.value, self.report = value, report

    def _gives_way(self, value: int, report: Report, silence: pd.Timedelta) -> bool:
        """A total is lowered only by what looks like a revision: of the same area, newer, and not far off."""
        assert self.value is not None
        held = self.report
        is_of_a_part = is_local(report) and report.place != held.place
        if value >= self.value:
            return True
        if report.date - held.date > silence:  # Such as a count that starts again each January.
            return not is_of_a_part
        is_older = report.event_date and held.event_date and report.event_date < held.event_date
        is_stale = value in self.replaced or is_older or report.date == held.date
        return not is_of_a_part and not is_stale and value >= DEEPEST_REVISION * self.value


class Step(NamedTuple):
    """A report, and the outbreak's totals after it."""

    report: Report
    is_copy: bool
    cases: int | None
    deaths: int | None


@dataclass
class Outbreak:
    steps: list[Step] = field(default_factory=list)
    totals: dict[str, Total] = field(default_factory=lambda: {kind: Total() for kind in KINDS})
    newest: Report = None
    subtype: str | None = None
    points: set[tuple[float, float]] = field(default_factory=set)
    is_national: bool = False

    @property
    def lead(self) -> Report:
        """The report whose place and sentence stand for the outbreak: the one behind its totals."""
        return next((total.report for total in self.totals.values() if total.report), self.newest)

    def add(self, report: Report, is_copy: bool, silence: pd.Timedelta) -> None:
        if not is_copy:
            self.newest, self.subtype = report, self.subtype or report.subtype
            if point := _point(report):
                self.points.add(point)
            else:
                self.is_national = True
            for kind, total in self.totals.items():
                total.update(getattr(report, kind), report, silence)
        self.steps.append(Step(report, is_copy, self.totals["cases"].value, self.totals["deaths"].value))

    def fits_subtype(self, subtype: str | None) -> bool:
        return not subtype or not self.subtype or subtype.casefold() == self.subtype.casefold()


def gather(reports: Iterable[Report], silence: pd.Timedelta) -> list[Outbreak]:
    """`reports` come oldest first."""
    outbreaks: list[Outbreak] = []
    going_on: dict[tuple, list[Outbreak]] = defaultdict(list)
    said_in: dict[tuple, Outbreak] = {}
    for report in reports:
        subject = _subject(report)
        # A story that is rewritten with new numbers is an update, however few of its words have changed.
        counts = (getattr(report, name) for name in (*KINDS, "new_cases", "new_deaths"))
        statement = (subject, report.story, report.subtype, report.place, *counts)
        if statement in said_in:
            said_in[statement].add(report, True, silence)
            continue
        going_on[subject] = [
            known for known in going_on[subject] if report.date - known.newest.date <= silence
        ]
        outbreak = _best_fit(
            report, [known for known in going_on[subject] if known.fits_subtype(report.subtype)]
        )
        if outbreak is None:
            outbreak = Outbreak()
            outbreaks.append(outbreak)
            going_on[subject].append(outbreak)
        outbreak.add(report, False, silence)
        said_in[statement] = outbreak
    return outbreaks


def _subject(report: Report) -> tuple:
    """Reports that do not say what or where have nothing to be matched by but their words."""
    is_placed = report.country is not None or report.worldwide
    is_identified = is_placed and (report.disease is not None or is_local(report))
    detail = report.story if not is_identified else None if report.disease else report.place
    return report.disease, report.host, report.country, detail


def _best_fit(report: Report, candidates: list[Outbreak]) -> Outbreak | None:
    candidates = sorted(candidates, key=lambda known: known.newest.date, reverse=True)
    if report.country not in LARGE_COUNTRIES:
        return next(iter(candidates), None)
    point = _point(report)
    if point is None:
        # A country's total is not that of any one among several clusters.
        national = (known for known in candidates if known.is_national)
        return next(national, candidates[0] if len(candidates) == 1 else None)
    candidates = [known for known in candidates if known.points or not _is_a_fraction(report, known)]
    distances = [min((_km(point, p) for p in known.points), default=DISTANT_KM) for known in candidates]
    if not candidates or min(distances) > DISTANT_KM:
        return None
    return candidates[distances.index(min(distances))]


def _is_a_fraction(report: Report, national: Outbreak) -> bool:
    """A cluster would be lost from sight in a far larger national total."""
    total = national.totals["cases"].value
    return bool(report.cases) and total is not None and report.cases < DEEPEST_REVISION * total


def _point(report: Report) -> tuple[float, float] | None:
    """To half a degree, which bounds how many an outbreak can have."""
    if not is_local(report) or report.latitude is None or report.longitude is None:
        return None
    return round(2 * report.latitude) / 2, round(2 * report.longitude) / 2


def _km(first: tuple[float, float], second: tuple[float, float]) -> float:
    lat1, lon1, lat2, lon2 = map(math.radians, (*first, *second))
    cosine = math.sin(lat1) * math.sin(lat2) + math.cos(lat1) * math.cos(lat2) * math.cos(lon1 - lon2)
    return EARTH_RADIUS_KM * math.acos(max(-1.0, min(1.0, cosine)))
