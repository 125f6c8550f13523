"""ARIMA, with its order chosen by AICc."""

import contextlib

import numpy as np

from models.errors import TocsinError
from models.forecast.base import PointModel, Week
from models.forecast.snapshot import Place

FEWEST_WEEKS = 12


class Arima(PointModel):
    """A search costs dozens of fits, so it runs on a fixed calendar. The weeks between refit its order,
    starting from its coefficients. Counting from the calendar keeps a forecast independent of any start date.
    """

    def predict(self, week: Week, location: str) -> np.ndarray:
        place = week.known.places[location]
        if len(place.values) < FEWEST_WEEKS:
            raise TocsinError(f"{len(place.values)} weeks are too few to fit")
        if np.ptp(place.filled) == 0:
            return np.full(len(place.steps), place.values[-1])
        since_search = week.date.toordinal() // 7 % self.options.arima_search_weeks
        searched = week.earlier(since_search).known.places.get(location)
        if searched and len(searched.values) >= FEWEST_WEEKS and np.ptp(searched.filled) > 0:
            # An order that no longer fits calls for a search now. LinAlgError is a ValueError too.
            with contextlib.suppress(ValueError):
                return self._forecast(place, searched)
        return self._forecast(place, place)

    def _forecast(self, place: Place, searched: Place) -> np.ndarray:
        # Dividing by the mean makes the optimiser treat rates of 0.001 and counts of 10,000 alike.
        choice = self.fits.run(_search, searched.filled / searched.filled.mean())
        scale = place.filled.mean()
        return scale * self.fits.run(_refit, place.filled / scale, choice, place.steps)


def _search(values: np.ndarray) -> np.ndarray:
    """Return p, d, q, whether there is an intercept, and then the coefficients."""
    import pmdarima

    model = pmdarima.auto_arima(
        values, seasonal=False, information_criterion="aicc", error_action="ignore", cov_type="none"
    )
    return np.array([*model.order, bool(model.with_intercept), *model.params()])


def _refit(values: np.ndarray, choice: np.ndarray, steps: np.ndarray) -> np.ndarray:
    import pmdarima

    p, d, q, intercept = map(int, choice[:4])
    model = pmdarima.ARIMA((p, d, q), with_intercept=bool(intercept), start_params=choice[4:])
    path = model.fit(values, cov_type="none").predict(max(int(steps.max()), 1))
    if not np.isfinite(path).all():
        raise ValueError("the fit diverged")
    return np.append(values[-1], path)[steps]
