"""The data of one reference date, arranged for the models."""

import datetime as dt
import functools
import logging
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.errors import TocsinError
from models.forecast.options import ForecastOptions
from models.forecast.scale import without_wild
from models.known import EVERYWHERE

log = logging.getLogger(__name__)

COVARIATE_WEEKS = 260
"""How far back covariates reach, unless the window is longer."""
LONGEST_SILENCE = 4
"""A place whose reports are more weeks overdue than this gets no forecast."""


@dataclass(frozen=True, eq=False)
class Place:
    """One place's window, up to its last reported week."""

    values: np.ndarray
    """Oldest first; NaN for a missing week."""
    steps: np.ndarray
    """For each horizon, the weeks from the last value to the target."""
    read_covariates: Callable[[], pd.DataFrame]

    @property
    def covariates(self) -> pd.DataFrame:
        """Not kept: a copy for each place and each earlier week would take gigabytes."""
        return self.read_covariates()

    @functools.cached_property
    def filled(self) -> np.ndarray:
        weeks, seen = np.arange(len(self.values)), ~np.isnan(self.values)
        return np.interp(weeks, weeks[seen], self.values[seen])

    @functools.cached_property
    def offset(self) -> float:
        """Added before a logarithm or root, so that zeros are ordinary whatever the series' unit."""
        return 0.05 * float(self.filled.mean()) or 1.0

    @functools.cached_property
    def signals(self) -> np.ndarray:
        """A row for each of `values`; a column for each weekly covariate, and seven for each daily one."""
        return self._aligned(len(self.values), by_day=True)

    def weekly_signals(self, weeks: int) -> np.ndarray:
        """The last `weeks` rows, with one column for each covariate, a daily one being averaged."""
        return self._aligned(weeks, by_day=False)

    def _aligned(self, weeks: int, by_day: bool) -> np.ndarray:
        """Each covariate is counted back from its own last date. So one that is five days old at the
        forecast is five days old in every training row too.
        """
        facts = self.covariates
        age = (facts.groupby("series")["date"].transform("max") - facts["date"]).dt.days.to_numpy()
        daily = facts["days"].to_numpy() == 1
        weeks_back = np.where(daily, age, age + 3) // 7
        slots = facts["series"].to_numpy() * 8 + np.where(daily & by_day, age % 7, 7)
        inside = weeks_back < weeks
        names, columns = np.unique(slots[inside], return_inverse=True)
        sums, counts = np.zeros((2, weeks, len(names)))
        np.add.at(sums, (-1 - weeks_back[inside], columns), facts["value"].to_numpy()[inside])
        np.add.at(counts, (-1 - weeks_back[inside], columns), 1)
        return sums / np.where(counts, counts, np.nan)


class Snapshot:
    """`series` has a column for each place and a row for every week up to the date less the delay.
    `covariates` is a long frame of the current covariates.
    """

    def __init__(
        self,
        day: dt.date,
        series: pd.DataFrame,
        covariates: pd.DataFrame,
        history: Callable[[], pd.DataFrame],
        options: ForecastOptions,
    ) -> None:
        self.series = _by_week(series, day - dt.timedelta(weeks=options.delay))
        self.covariates = self.applicable(covariates, list(self.series))
        self._history = history
        self._options = options

    @functools.cached_property
    def history(self) -> pd.DataFrame:
        """Related series, laid out like `series`. Their weeks move to the nearest of its weeks."""
        facts = self._history()
        if facts.empty or self.series.empty:
            return pd.DataFrame(index=self.series.index[:0])
        end = self.series.index[-1]
        weeks_back = ((end - facts["date"]).dt.days + 3) // 7
        moved = facts.assign(location=facts["series"], date=end - pd.to_timedelta(7 * weeks_back, unit="D"))
        return _by_week(moved, end.date())

    @functools.cached_property
    def plausible(self) -> pd.DataFrame:
        return without_wild(self.series)

    @functools.cached_property
    def doubted(self) -> dict[str, float]:
        """The places whose newest value is wild, with that value."""
        newest = {place: self.series[place].last_valid_index() for place in self.places}
        wild = [place for place, week in newest.items() if np.isnan(self.plausible.at[week, place])]
        return {place: self.series.at[newest[place], place] for place in wild}

    def applicable(self, covariates: pd.DataFrame, locations: list[str]) -> pd.DataFrame:
        if len(self.series.columns) == 1:
            return covariates
        return covariates[covariates["location"].isin([*locations, EVERYWHERE])]

    @functools.cached_property
    def places(self) -> dict[str, Place]:
        reporting = self.series.tail(LONGEST_SILENCE + 1).dropna(axis="columns", how="all")
        return {location: self._place(location) for location in reporting}

    def _place(self, location: str) -> Place:
        values = self.series[location].to_numpy()
        seen = np.flatnonzero(~np.isnan(values))
        first, last = seen[seen > seen[-1] - self._options.window][[0, -1]]
        overdue = len(values) - 1 - last
        steps = np.array(self._options.horizons) + self._options.delay + overdue
        own_covariates = functools.partial(self.applicable, self.covariates, [location])
        return Place(values[first : last + 1], steps, own_covariates)


def _by_week(facts: pd.DataFrame, end: dt.date) -> pd.DataFrame:
    weeks_back, days_off = np.divmod((pd.Timestamp(end) - facts["date"]).dt.days.to_numpy(), 7)
    weekly = days_off == 0
    if weekly.sum() < len(facts) / 2:
        raise TocsinError(f"The series does not have one value a week ending on a {end:%A}.")
    if not weekly.all():
        log.warning("Left out %d values of the series that do not end on a %s", (~weekly).sum(), f"{end:%A}")
    facts, weeks_back = facts[weekly], weeks_back[weekly]
    columns, locations = pd.factorize(facts["location"], sort=True)
    table = np.full((weeks_back.max(initial=-1) + 1, len(locations)), np.nan)
    table[-1 - weeks_back, columns] = facts["value"].clip(lower=0)
    return pd.DataFrame(table, pd.date_range(end=end, periods=len(table), freq="7D"), list(locations))
