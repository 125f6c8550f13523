"""Bayesian model averaging: regressions of the truth on each subset of the members, weighted by BIC."""

import itertools
import logging

import numpy as np

from models.forecast import MODELS
from models.forecast.base import PointModel, Week, recent_truth

log = logging.getLogger(__name__)

FEWEST_WEEKS = 8
OCCAM_RATIO = 20
"""Subsets that are this many times less likely than the best are left out, as in R's `bicreg`."""


class BayesianAverage(PointModel):
    def predict(self, week: Week, location: str) -> np.ndarray:
        points = {
            member: point
            for member in self._members().values()
            if isinstance(point := member.attempt(week, location), np.ndarray)
        }
        if not points:
            return np.full(len(self.options.horizons), week.known.places[location].values[-1])
        averages = []
        for column, horizon in enumerate(self.options.horizons):
            weeks = self.options.bma_weeks_near if horizon <= 1 else self.options.bma_weeks_far
            records = np.column_stack(
                [member.track_record(week, location, column, weeks) for member in points]
            )
            now = np.array([point[column] for point in points.values()])
            averages.append((records, recent_truth(week, location, weeks), now))
        return self.fits.run(_average_each, *itertools.chain(*averages))

    def quantiles(self, week: Week) -> dict[str, np.ndarray]:
        for location, (name, member) in itertools.product(week.known.places, self._members().items()):
            if isinstance(error := member.attempt(week, location), Exception):
                log.warning("Dropped %s from the average for %s at %s: %s", name, location, week.date, error)
        return super().quantiles(week)

    def _members(self) -> dict[str, PointModel]:
        return {name: MODELS[name](self.options, self.fits) for name in self.options.bma_members}


def _average_each(*arrays: np.ndarray) -> np.ndarray:
    """One cache entry serves all horizons: the arrays are those of `average`, for each horizon in turn."""
    return np.array([average(*arrays[start : start + 3]) for start in range(0, len(arrays), 3)])


def average(records: np.ndarray, truth: np.ndarray, now: np.ndarray) -> float:
    """Combine the members' forecasts `now`, given their past ones (weeks by members) and the truth."""
    proven = np.isfinite(records).sum(axis=0) >= FEWEST_WEEKS
    complete = np.isfinite(records[:, proven]).all(axis=1) & np.isfinite(truth)
    truth, weeks = truth[complete], complete.sum()
    if not proven.any() or weeks < FEWEST_WEEKS or np.ptp(truth) == 0:
        return float(now.mean())
    past, present = records[complete][:, proven], now[proven]
    past, present, anomaly = past - past.mean(axis=0), present - past.mean(axis=0), truth - truth.mean()
    criteria, forecasts = [], []
    for chosen in map(np.array, itertools.product([False, True], repeat=len(present))):
        slopes = np.linalg.lstsq(past[:, chosen], anomaly)[0]
        unexplained = np.sum((anomaly - past[:, chosen] @ slopes) ** 2) / np.sum(anomaly**2)
        criteria.append(weeks * np.log(max(unexplained, 1e-9)) + chosen.sum() * np.log(weeks))
        forecasts.append(truth.mean() + present[chosen] @ slopes)
    weights = np.exp((min(criteria) - np.array(criteria)) / 2)
    weights[weights < 1 / OCCAM_RATIO] = 0
    # Slopes from 18 quiet weeks extrapolate badly when a season starts, so stay among the members.
    return float(np.clip(np.average(forecasts, weights=weights), now.min(), now.max()))
