"""The chance of each week being its season's highest, counted over simulated paths."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from models.forecast.quantiles import LEVELS
from models.forecast.scale import high_levels, rooted
from models.forecast.seasons import YEAR, season_years

PATHS = 2000
SHIFTS = np.arange(-4, 5)
"""Weeks by which another year's epidemic may run early or late."""
TREND_WEEKS = 4
LONGEST_LINE = pd.Timedelta(weeks=4)
NEEDED_WEEKS = 16
"""A stretch of another year counts only if it was still reported this many weeks on."""
SAME_CLIMATE_WEEKS = 13
LIKENESS = 0.15
"""Stretches whose level and trend differ from today's by this much, as roots, count a half or so."""
DRIFT = 0.015
"""Weekly noise, as a root, so that a few earlier years do not rule out every other course."""
REVISED_WEEKS, REVISION = 4, 0.01
UNFORESEEN = 0.02
"""The share of the probability that is spread evenly over the weeks to come."""


class PeakWeeks:
    """`table` holds weeks by series, related ones included, and `troughs` the start of each one's year."""

    def __init__(self, table: pd.DataFrame, troughs: pd.Series, seed: list[int]) -> None:
        self._scales = pd.Series(high_levels(table.to_numpy()), table.columns)
        self._roots = pd.DataFrame(
            rooted(table.to_numpy(), self._scales.to_numpy()), table.index, table.columns
        )
        self._bridged = self._roots.interpolate(limit=TREND_WEEKS, limit_area="inside").to_numpy()
        self._troughs = troughs
        self._seed = seed

    def probabilities(self, place: str, quantiles: pd.DataFrame, day: pd.Timestamp) -> pd.Series:
        """For the weeks of the season-year that holds `day`. `quantiles` has a row for each week ahead."""
        random = np.random.default_rng(self._seed)
        around = pd.date_range(end=day + pd.Timedelta(weeks=YEAR + 1), periods=2 * YEAR + 3, freq="7D")
        years = season_years(around, self._troughs[place])
        season = around[years == years[around == day]]
        reported = self._roots[place].dropna()
        is_past = season <= reported.index[-1]

        paths = np.full((PATHS, len(season)), np.nan)
        # Even the least noise shares a tie among its weeks.
        is_recent = season[is_past] > reported.index[-1] - pd.Timedelta(weeks=REVISED_WEEKS)
        noise = np.where(is_recent, REVISION, 1e-9) * random.normal(size=(PATHS, is_past.sum()))
        paths[:, is_past] = reported.reindex(season[is_past]).to_numpy() + noise
        if is_past.all():
            return pd.Series(_shares(paths), season)
        weeks = pd.date_range(reported.index[-1], season[-1], freq="7D")[1:]
        ahead = self._forecast_paths(place, reported, quantiles, random)[:, : len(weeks)]
        beyond = self._continued(place, reported, ahead, len(weeks) - ahead.shape[1], random)
        paths[:, ~is_past] = np.hstack([ahead, beyond])[:, weeks >= season[0]]
        return pd.Series((1 - UNFORESEEN) * _shares(paths) + UNFORESEEN * ~is_past / (~is_past).sum(), season)

    def _forecast_paths(
        self, place: str, reported: pd.Series, quantiles: pd.DataFrame, random: np.random.Generator
    ) -> np.ndarray:
        """Paths by weeks, from the week after the last report to the last horizon, with the forecast's
        quantiles in each week. Errors add up as in a random walk, so a high path tends to stay high.
        """
        later = quantiles[quantiles.index > reported.index[-1]]
        # A line between distant horizons would erase any peak between them, so paths stop at a long gap.
        gaps = later.index.insert(0, reported.index[-1]).diff()[1:]
        later = later[(gaps > LONGEST_LINE).cumsum() == 0]
        ahead = pd.DataFrame(rooted(later.to_numpy(), self._scales[place]), later.index)
        if ahead.empty:
            return np.empty((PATHS, 0))
        ahead.loc[reported.index[-1]] = reported.iloc[-1]
        weekly = ahead.sort_index().asfreq("7D").interpolate().to_numpy()[1:]
        walks = random.normal(size=(len(weekly), PATHS)).cumsum(axis=0)
        return np.column_stack(
            [np.interp(walks[n] / np.sqrt(n + 1), ndtri(LEVELS), row) for n, row in enumerate(weekly)]
        )

    def _continued(
        self, place: str, reported: pd.Series, ahead: np.ndarray, weeks: int, random: np.random.Generator
    ) -> np.ndarray:
        """Each path goes on as a like stretch of another year did. With none, it wanders."""
        if weeks == 0:
            return np.empty((PATHS, 0))
        course = np.append(reported, np.median(ahead, axis=0))
        start = ahead[:, -1:] if ahead.size else course[-1]
        day = reported.index[-1] + pd.Timedelta(weeks=ahead.shape[1])
        rows, columns = self._stretches(place, day, min(weeks, NEEDED_WEEKS))
        steps = random.normal(size=(PATHS, weeks)).cumsum(axis=1)
        if not len(rows):
            return start + steps * np.abs(np.diff(course, prepend=course[0])).mean().clip(min=DRIFT)
        levels = self._bridged[rows, columns]
        trends = levels - self._bridged[rows - TREND_WEEKS, columns]
        distances = (levels - course[-1]) ** 2 + (trends - course[-1] + course[-TREND_WEEKS - 1 :][0]) ** 2
        weights = np.exp((distances.min() - distances) / (2 * LIKENESS**2))
        chosen = random.choice(len(rows), PATHS, p=weights / weights.sum())
        later = (rows[chosen, None] + np.arange(1, weeks + 1)).clip(max=len(self._bridged) - 1)
        return start + self._bridged[later, columns[chosen, None]] - levels[chosen, None] + DRIFT * steps

    def _stretches(self, place: str, day: pd.Timestamp, weeks: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of this time of year in earlier years, in series with like seasons."""
        count = len(self._bridged)
        position = (day - self._roots.index[0]).days // 7
        rows = (np.round(position - np.arange(1, count // YEAR + 2) * 365.25 / 7)[:, None] + SHIFTS).ravel()
        rows = rows[(rows >= TREND_WEEKS) & (rows + weeks < count)].astype(int)
        apart = np.abs((self._troughs.to_numpy() - self._troughs[place] + YEAR // 2) % YEAR - YEAR // 2)
        reported = np.isfinite(self._bridged[rows[:, None] + [-TREND_WEEKS, 0, weeks]]).all(axis=1)
        found, columns = np.nonzero(reported & (apart <= SAME_CLIMATE_WEEKS))
        return rows[found], columns


def _shares(paths: np.ndarray) -> np.ndarray:
    """A week that was never reported cannot be the peak."""
    highest = np.nan_to_num(paths, nan=-np.inf).argmax(axis=1)
    return np.bincount(highest, minlength=paths.shape[1]) / len(paths)
