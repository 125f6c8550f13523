"""From the members' recent out-of-sample errors to their weights, and to calibrated quantiles.

Errors are on the panel's scale, with axes of (members,) weeks (newest first), steps and places.
"""

import numpy as np
from scipy.special import stdtrit

from models.forecast.quantiles import LEVELS

HALF_LIFE = 26
SHARPNESS = 8.0
PRIOR_WEEKS = 6.0
DEGREES = 5
CALIBRATION_HALF_LIFE = 13
CALIBRATION_PRIOR = 6.0
WIDEN = 1.0


def recency(weeks: int, half_life: float) -> np.ndarray:
    return 0.5 ** (np.arange(weeks) / half_life)[:, None, None]


def member_weights(errors: np.ndarray, importance: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Move from the priors toward the members with the least error, as far as the record justifies."""
    weights = np.nan_to_num(importance) * recency(errors.shape[1], HALF_LIFE)
    misses = np.abs(errors)
    # The first member always has a forecast. Each of the others is compared with it on their common rows.
    counted = ~np.isnan(misses) * weights
    own = (counted * np.nan_to_num(misses)).sum(axis=(1, 2, 3))
    typical = (counted * np.nan_to_num(misses[0])).sum(axis=(1, 2, 3))
    ratios = np.log((own + 1e-9) / (typical + 1e-9))
    weeks = counted.any(axis=(2, 3)).sum(axis=1)
    trust = weeks / (weeks + PRIOR_WEEKS)
    usual = np.average(ratios, weights=trust + 1e-9)
    return priors * np.exp((-SHARPNESS * trust * (ratios - usual)).clip(-30, 30))


def blend(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of those members that have a forecast."""
    shares = np.tensordot(weights, ~np.isnan(members), axes=1)
    return np.tensordot(weights, np.nan_to_num(members), axes=1) / np.where(shares > 0, shares, np.nan)


def calibrated_shape(scores: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Return each level's distance from the median in half-widths, given past errors in half-widths."""
    shape = WIDEN * stdtrit(DEGREES, LEVELS) / stdtrit(DEGREES, 0.9)
    weights = (np.nan_to_num(importance) * recency(len(scores), CALIBRATION_HALF_LIFE))[
        seen := np.isfinite(scores)
    ]
    if not weights.sum():
        return shape
    sizes = np.abs(scores[seen])
    coverages = np.abs(2 * LEVELS - 1)
    conformal = np.quantile(sizes, coverages, weights=weights, method="inverted_cdf")
    # The outer levels need the most errors before they can be read off them.
    evidence = weights.sum() ** 2 / (weights**2).sum() / (scores.shape[1] * np.sqrt(scores.shape[2]))
    trust = evidence * (1 - coverages) / (evidence * (1 - coverages) + CALIBRATION_PRIOR)
    stretch = (
        evidence * np.average(sizes, weights=weights) / np.abs(shape).mean() * 1.2 + CALIBRATION_PRIOR
    ) / (evidence + CALIBRATION_PRIOR)
    return np.sort(np.sign(shape) * (trust * conformal + (1 - trust) * stretch * np.abs(shape)))
