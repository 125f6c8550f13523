"""The members' weights, from their recent out-of-sample errors."""

import numpy as np

HALF_LIFE = 52
SHARPNESS = 20
"""A member that is surely 5% worse than the others has its weight divided by e."""
USUAL_DIFFERENCE = 0.035
"""How much members truly differ, as a share of their error. A smaller or noisier lead is mostly luck."""
MONTH = 4
FEWEST_WEEKS = 12
CAUTION = 0.5
"""In standard errors."""
MOST_SHARE = 0.9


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

    months = by_month(excess - excess.mean(axis=1, keepdims=True))
    doubt = (months**2).sum(axis=1) + 0.1 / (weights.any(axis=(2, 3)).sum(axis=1) + 1) ** 2
    trust = USUAL_DIFFERENCE**2 / (USUAL_DIFFERENCE**2 + doubt)
    return priors * np.exp((-SHARPNESS * trust * excess.sum(axis=1)).clip(-30, 30))


def earned_share(errors: np.ndarray, corrections: np.ndarray, importance: np.ndarray) -> float:
    """How much of a correction to apply: the share that would have served best, less its uncertainty.

    `errors` are the truth less the forecasts without it. With no clear record the share is nothing.
    """
    weights = np.isfinite(errors + corrections) * importance * recency(len(errors), HALF_LIFE)
    errors, corrections = np.nan_to_num(errors), np.nan_to_num(corrections)
    if weights.any(axis=(1, 2)).sum() < FEWEST_WEEKS or not (size := (weights * corrections**2).sum()):
        return 0.0
    share = (weights * corrections * errors).sum() / size
    luck = by_month((weights * corrections * (errors - share * corrections)).sum(axis=(1, 2))) / size
    return float(np.clip(share - CAUTION * np.sqrt((luck**2).sum()), 0, MOST_SHARE))


def by_month(weekly: np.ndarray) -> np.ndarray:
    """Neighbouring weeks err alike, so luck is judged from how sums vary between months."""
    return np.add.reduceat(weekly, np.arange(0, weekly.shape[-1], MONTH), axis=-1)
