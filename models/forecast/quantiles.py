"""Turns a point forecast and its past errors into quantiles."""

import numpy as np
from scipy.special import stdtrit

from models.forecast.scale import POWER
from models.forecast.snapshot import Place

LEVELS = np.array([0.01, 0.025, *np.round(np.arange(1, 20) * 0.05, 2), 0.975, 0.99])

# Half a year of errors cannot show a 1% tail, so they set only the width of a heavy-tailed shape:
# Student's t with 4 degrees of freedom, whose mean absolute value is exactly 1.
SHAPE = stdtrit(4, LEVELS)
PRIOR_WEEKS = 2
"""How many errors the series' own usual change counts for. With no errors it sets the width alone."""


def quantiles_around(
    point: float, predicted: np.ndarray, observed: np.ndarray, place: Place, steps: int
) -> np.ndarray:
    """Spread the point on the fourth-root scale, where errors are alike in quiet and busy weeks."""

    def root(values: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.power(values + place.offset, POWER))

    errors = np.abs(root(observed) - root(predicted))
    errors = errors[~np.isnan(errors)]
    width = (errors.sum() + PRIOR_WEEKS * _usual_change(root(place.filled), steps)) / (
        len(errors) + PRIOR_WEEKS
    )
    values = (root(point) + width * SHAPE).clip(min=0) ** (1 / POWER) - place.offset
    return np.where(LEVELS == 0.5, point, values)


def _usual_change(roots: np.ndarray, steps: int) -> float:
    """The mean change over `steps` weeks. One made-up change keeps a short or flat series uncertain."""
    changes = np.abs(roots[steps:] - roots[: max(len(roots) - steps, 0)])
    return float(np.append(changes, 0.1 * roots[-1]).mean())
