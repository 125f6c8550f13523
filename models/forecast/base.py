"""What a model is given, and what it has to give back."""

import datetime as dt
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from models.errors import TocsinError
from models.fit_cache import FitCache
from models.forecast.options import ForecastOptions
from models.forecast.quantiles import quantiles_around
from models.forecast.snapshot import Snapshot

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Week:
    """One reference date. `earlier(n)` is the one n weeks before, for a model's inner backtests."""

    date: dt.date
    known: Snapshot
    earlier: Callable[[int], Week]
    memos: dict[Hashable, Any] = field(default_factory=dict)

    def memo[Result](self, work: Callable[..., Result], *arguments: Hashable) -> Result:
        """Return `work(self, *arguments)`, worked out once however many later weeks look back at it."""
        if (work, arguments) not in self.memos:
            self.memos[work, arguments] = work(self, *arguments)
        return self.memos[work, arguments]


class Model(ABC):
    """Subclass this to give quantiles of your own, or to pool places. Run each fit through `fits.run`."""

    def __init__(self, options: ForecastOptions, fits: FitCache) -> None:
        self.options = options
        self.fits = fits

    @abstractmethod
    def quantiles(self, week: Week) -> dict[str, np.ndarray]:
        """For each place that can be forecast, an array of horizons by levels."""


class PointModel(Model):
    """A model that gives one number a horizon. Its quantiles come from its own out-of-sample errors."""

    @abstractmethod
    def predict(self, week: Week, location: str) -> np.ndarray:
        """A value for each horizon. May raise."""

    def attempt(self, week: Week, location: str) -> np.ndarray | Exception:
        """The forecast, or the reason why there is none."""
        key = type(self), location
        if key not in week.memos:
            try:
                week.memos[key] = self._checked(week, location)
            except Exception as error:  # Each numerical library fails in ways of its own.
                log.debug("%s failed for %s at %s", type(self).__name__, location, week.date, exc_info=True)
                week.memos[key] = error
        return week.memos[key]

    def track_record(self, week: Week, location: str, column: int, weeks: int) -> np.ndarray:
        """What was forecast, at the horizon in `column`, for each week of `recent_truth`; else NaN."""
        values = week.known.places[location].values
        steps = int(week.known.places[location].steps[column])
        record = np.full(min(weeks, len(values)), np.nan)
        for back in range(len(record)):
            point = self.attempt(week.earlier(steps + back), location)
            if isinstance(point, np.ndarray):
                record[back] = point[column]
        return record

    def quantiles(self, week: Week) -> dict[str, np.ndarray]:
        found, failures = {}, {}
        for location in week.known.places:
            point = self.attempt(week, location)
            if isinstance(point, Exception):
                failures[location] = point
            else:
                found[location] = self._spread(week, location, point)
        if failures and not found:
            raise next(iter(failures.values()))
        for location, error in failures.items():
            log.warning(
                "%s has no forecast for %s at %s: %s", type(self).__name__, location, week.date, error
            )
        return found

    def _spread(self, week: Week, location: str, point: np.ndarray) -> np.ndarray:
        place, weeks = week.known.places[location], self.options.error_weeks
        truth = recent_truth(week, location, weeks)
        return np.array(
            [
                quantiles_around(value, self.track_record(week, location, column, weeks), truth, place, steps)
                for column, (value, steps) in enumerate(zip(point, place.steps, strict=True))
            ]
        )

    def _checked(self, week: Week, location: str) -> np.ndarray:
        if location not in week.known.places:
            raise TocsinError("the series has no recent value")
        place = week.known.places[location]
        point = np.where(place.steps == 0, place.values[-1], self.predict(week, location))
        if not np.isfinite(point).all():
            raise TocsinError("the fit gave no finite forecast")
        return point.clip(min=0)


def recent_truth(week: Week, location: str, weeks: int) -> np.ndarray:
    """The last reported weeks, newest first."""
    return week.known.places[location].values[::-1][:weeks]
