"""What was known of each farm's exposure at the end of a day, and what then happened."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from models.farm.country import Country
from models.farm.links import case_periods, links
from models.farm.options import FarmOptions
from models.fit_cache import FitCache

HORIZON = 7
# A case stops mattering this long after its confirmation.
RECENT_DAYS = 35
# Lessons are drawn from every other day, back to this many, among the days with a recent case.
DAYS_BETWEEN, MOST_LESSONS = 2, 45
FARMS_IN_A_LESSON = 3000
PAST_KM = (3, 10)
FARMS_AT_ONCE = 4000
FAR_FROM_ALL_KM = 1e5


@dataclass(frozen=True, eq=False)
class Epidemic:
    """A country's cases and their links. Every question to it names a day, and sees nothing later."""

    country: Country
    options: FarmOptions
    fits: FitCache = field(default_factory=lambda: FitCache({}))

    @cached_property
    def links(self) -> pd.DataFrame:
        """Vehicles keep calling until a farm is closed, so the window runs on through its confirmation."""
        cases = self.country.cases.dropna(subset="confirmed")
        periods = case_periods(cases, self.options.window_days).assign(end=cases["confirmed"] + 1)
        found = links(self.country, periods, self.options.window_days)
        found = found[self.country.is_farm[found["other"]]].join(cases[["confirmed", "outbreak"]], on="case")
        return found.astype(dict.fromkeys(["direction", "purpose"], "category"))

    def at_risk(self, day: int) -> np.ndarray:
        return np.flatnonzero(
            self.country.is_farm & (self.country.statuses(day, self.options.restock_days) == "stocked")
        )

    def situation(self, day: int) -> Situation:
        return Situation(self, day, self.at_risk(day))

    def confirmed_after(self, day: int, days: int, farms: np.ndarray) -> np.ndarray:
        cases = self.country.cases
        return np.isin(farms, cases["farm"][cases["confirmed"].between(day + 1, day + days)])

    def lessons(self, today: int) -> Iterator[Lesson]:
        """Earlier days with what followed them by today. The newest have had only part of their week."""
        confirmed = self.country.confirmed_by(today)["confirmed"].to_numpy()
        days = np.unique(confirmed[:, None] + np.arange(RECENT_DAYS)).astype(int)
        days = days[(days < today) & ((today - days) % DAYS_BETWEEN == 0)]
        for day in days[-MOST_LESSONS:].tolist():
            whole, length = self.situation(day), min(HORIZON, today - day)
            outcomes = self.confirmed_after(day, length, whole.farms)
            # Most farms are far from any case, and a few of those stand for the rest.
            interest = 1 / (3 + np.nan_to_num(whole.nearest_km, nan=100).clip(max=100))
            interest[np.isin(whole.farms, whole.links["other"])] += 0.05
            chances = np.where(outcomes, 1, np.minimum(1, FARMS_IN_A_LESSON * interest / interest.sum()))
            kept = np.random.default_rng([self.options.seed, abs(day)]).random(len(chances)) < chances
            yield Lesson(
                Situation(self, day, whole.farms[kept]),
                outcomes[kept],
                1 / chances[kept],
                length,
                today - day,
            )


@dataclass(frozen=True, eq=False)
class Situation:
    """`farms` are positions among the sites, in order."""

    epidemic: Epidemic
    day: int
    farms: np.ndarray

    @property
    def country(self) -> Country:
        return self.epidemic.country

    @cached_property
    def cases(self) -> pd.DataFrame:
        """The recent ones that have coordinates, with their `age` in days."""
        known = self.country.confirmed_by(self.day)
        known = known[self.country.is_placed[known["farm"]]]
        return known.assign(age=self.day - known["confirmed"]).query(f"age < {RECENT_DAYS}")

    @cached_property
    def links(self) -> pd.DataFrame:
        """Those that reach these farms, with `row`, the farm's position among them."""
        every, start = self.epidemic.links, self.day - RECENT_DAYS
        is_known = every["confirmed"].between(start + 1, self.day) & every["other_time"].between(
            start, self.day + 1, "left"
        )
        rows = np.full(len(self.country.sites), -1)
        rows[self.farms] = np.arange(len(self.farms))
        rows = rows[every["other"]]
        return every[is_known & (rows >= 0)].assign(row=rows[is_known & (rows >= 0)])

    @cached_property
    def nearest(self) -> tuple[np.ndarray, np.ndarray]:
        """The km to the nearest recent case elsewhere, and its position in `cases`. Else NaN and -1."""
        km, which = np.full(len(self.farms), np.nan), np.full(len(self.farms), -1)
        placed = self.country.is_placed[self.farms]
        if len(self.cases):
            tree = KDTree(self.country.points[self.cases["farm"]])
            km[placed], which[placed] = tree.query(self.country.points[self.farms[placed]])
        for row in np.flatnonzero(np.isin(self.farms, self.cases["farm"])):
            others = np.flatnonzero(self.cases["farm"] != self.farms[row])
            points = self.country.points[self.cases["farm"].iloc[others]]
            gaps = np.linalg.norm(points - self.country.points[self.farms[row]], axis=1)
            km[row], which[row] = (gaps.min(), others[gaps.argmin()]) if len(others) else (np.nan, -1)
        return km, which

    @property
    def nearest_km(self) -> np.ndarray:
        return self.nearest[0]

    def distances(self) -> Iterator[np.ndarray]:
        """Yield km from some farms at a time to each recent case.

        One with no coordinates is far from all, and a restocked one from its own old case.
        """
        sources = self.cases["farm"].to_numpy()
        for first in range(0, max(len(self.farms), 1), FARMS_AT_ONCE):
            farms = self.farms[first : first + FARMS_AT_ONCE]
            km = cdist(self.country.points[farms], self.country.points[sources])
            km[farms[:, None] == sources] = FAR_FROM_ALL_KM
            yield np.nan_to_num(km.astype(np.float32), nan=FAR_FROM_ALL_KM, copy=False)

    @cached_property
    def past_cases(self) -> np.ndarray:
        """Return how many of the year's cases elsewhere, up to a fortnight ago, were within each `PAST_KM`.

        They may mark ground that suits the disease, or farms that have been emptied without a record.
        """
        known = self.country.confirmed_by(self.day - 14)
        sources = known["farm"][(known["confirmed"] > self.day - 365) & self.country.is_placed[known["farm"]]]
        tree, placed = KDTree(self.country.points[sources]), self.country.is_placed[self.farms]
        counts = np.zeros((len(self.farms), len(PAST_KM)))
        for column, km in enumerate(PAST_KM):
            points = self.country.points[self.farms[placed]]
            counts[placed, column] = tree.query_ball_point(points, km, return_length=True)
        return counts - np.bincount(sources, minlength=len(self.country.sites))[self.farms, None]

    @cached_property
    def had_outbreak(self) -> np.ndarray:
        return np.isin(self.farms, self.country.confirmed_by(self.day)["farm"])


@dataclass(frozen=True, eq=False)
class Lesson:
    """`outcomes` cover `length` days. Each farm stands for `weights`, and the day was `age` days ago."""

    situation: Situation
    outcomes: np.ndarray
    weights: np.ndarray
    length: int
    age: int
