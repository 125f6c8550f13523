"""The table that the GLM, the LASSO and the network all learn from."""

import functools
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from models.errors import TocsinError
from models.forecast.base import PointModel, Week
from models.forecast.snapshot import Place

LAGS = 3
FEWEST_ROWS = 8
FEATURE_LIMIT = 4.0
"""In standard deviations. A search term's one spike must not carry the forecast away."""


@dataclass(frozen=True)
class Design:
    """A row a week, oldest first; the last row is the one to forecast from. Features are standardised."""

    lags: np.ndarray
    signals: np.ndarray
    level: np.ndarray
    """The logarithm of each row's last reported value."""
    changes: np.ndarray
    """From `level` to the logarithm of each horizon's target; NaN where that is not known."""

    @property
    def features(self) -> np.ndarray:
        return np.hstack([self.lags, self.signals])


class Regression(PointModel):
    @abstractmethod
    def predict_change(self, design: Design) -> np.ndarray:
        """The last row's change, for each horizon."""

    def predict(self, week: Week, location: str) -> np.ndarray:
        place = week.known.places[location]
        design = _design(place)
        lowest, highest = np.nanmin(design.changes, axis=0), np.nanmax(design.changes, axis=0)
        change = lowest if (lowest == highest).all() else self.predict_change(design)
        # With more covariates than weeks a fit can extrapolate wildly: allow no change beyond those seen.
        return (place.values[-1] + place.offset) * np.exp(change.clip(lowest, highest)) - place.offset


@functools.lru_cache(256)
def _design(place: Place) -> Design:
    rows = np.arange(LAGS - 1, len(place.values))
    logs = np.log(place.filled + place.offset)
    reported = np.append(np.log(place.values + place.offset), np.full(place.steps.max(), np.nan))
    changes = reported[rows[:, None] + place.steps] - logs[rows, None]
    if (~np.isnan(changes)).sum(axis=0).min() < FEWEST_ROWS:
        raise TocsinError(f"{np.count_nonzero(~np.isnan(place.values))} reported weeks are too few to fit")
    lags = logs[rows[:, None] - np.arange(LAGS)]
    # The inverse hyperbolic sine tames search volumes and rainfall like a logarithm, and allows frost.
    return Design(_standardise(lags), _standardise(np.arcsinh(place.signals[rows])), logs[rows], changes)


def _standardise(columns: np.ndarray) -> np.ndarray:
    """Drop the columns that never vary, and put a missing value at its column's mean."""
    varying = columns[:, np.fmax.reduce(columns) > np.fmin.reduce(columns)]
    scores = (varying - np.nanmean(varying, axis=0)) / np.nanstd(varying, axis=0)
    return np.nan_to_num(scores).clip(-FEATURE_LIMIT, FEATURE_LIMIT)
