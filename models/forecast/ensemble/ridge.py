"""The regression behind the ensemble's linear members."""

import numpy as np

REWEIGHTINGS = 3


def robust_slopes(
    rows: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """Ridge with Huber's loss, so that one huge change does not set the slopes."""
    slopes = np.zeros(rows.shape[1])
    for _ in range(REWEIGHTINGS if len(rows) else 0):
        misses = np.abs(targets - rows @ slopes)
        weighted = rows.T * (weights / np.maximum(1, misses / (2 * misses.mean() + 1e-9)))
        slopes = np.linalg.solve(weighted @ rows + np.diag(penalties), weighted @ targets)
    return slopes


def unit_sized(terms: np.ndarray) -> np.ndarray:
    """Give each term, on the last axis, a mean square of one. A missing value becomes zero."""
    terms = np.nan_to_num(terms)
    sizes = np.sqrt((terms**2).reshape(-1, terms.shape[-1]).mean(axis=0))
    return (terms / (sizes + 1e-9)).clip(-5, 5)
