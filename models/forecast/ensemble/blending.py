"""The members' weights, from their recent out-of-sample errors."""

import numpy as np

HALF_LIFE = 52
SHARPNESS = 20
"""A member that is surely 5% worse than the others has its weight divided by e."""
USUAL_DIFFERENCE = 0.035
"""How much members truly differ, as a share of their error. A smaller or noisier lead is mostly luck."""
MONTH = 4


def recency(weeks: int, half_life: float) -> np.ndarray:
    return 0.5 ** (np.arange(weeks) / half_life)[:, None, None]


def blend(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean, over the first axis, of those members that have a value."""
    shares = np.tensordot(weights, ~np.isnan(members), axes=1)
    return np.tensordot(weights, np.nan_to_num(members), axes=1) / np.where(shares > 0, shares, np.nan)


def member_weights(errors: np.ndarray, importance: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Move from the priors toward the members with the least error, as far as the record justifies.

    `errors` is members by weeks (newest first), steps and places.
    """
    weeks = errors.shape[1]
    misses = np.abs(errors)
    weights = ~np.isnan(misses) * importance * recency(weeks, HALF_LIFE)
    typical = np.nan_to_num(blend(misses, priors))
    total = (weights * typical).sum(axis=(1, 2, 3)) + 1e-9
    excess = (weights * (np.nan_to_num(misses) - typical)).sum(axis=(2, 3)) / total[:, None]

    # Neighbouring weeks err alike, so luck is judged from how the excess varies between months.
    months = np.add.reduceat(excess - excess.mean(axis=1, keepdims=True), np.arange(0, weeks, MONTH), axis=1)
    doubt = (months**2).sum(axis=1) + 0.1 / (weights.any(axis=(2, 3)).sum(axis=1) + 1) ** 2
    trust = USUAL_DIFFERENCE**2 / (USUAL_DIFFERENCE**2 + doubt)
    return priors * np.exp((-SHARPNESS * trust * excess.sum(axis=1)).clip(-30, 30))
