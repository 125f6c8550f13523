"""How wide a forecast should be, and the online conformal step that keeps its coverage true."""

import numpy as np

from models.forecast.ensemble.blending import blend, recency
from models.forecast.ensemble.panel import Panel
from models.forecast.quantiles import LEVELS, SHAPE

WINDOW = 104
POOLED_SHARE = 0.3
GROWTH_WITH_LEVEL = 0.6
DISAGREEMENT = 0.6

HALF_LIFE = 26
PRIOR_ERRORS = 15
PRIOR_SIZE = 0.75
COVERAGES = np.abs(2 * LEVELS - 1)


def widths(panel: Panel, steps: np.ndarray, members: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each place's usual change over the step, more when it is busy and when the members disagree."""
    roots = panel.filled[-WINDOW:]
    moves = [np.abs(roots[step:] - roots[: max(len(roots) - step, 0)]) for step in steps]
    # One made-up change keeps a short or flat series uncertain.
    usual = np.array(
        [(np.nansum(move, axis=0) + 0.1) / (np.isfinite(move).sum(axis=0) + 1) for move in moves]
    )
    usual = (1 - POOLED_SHARE) * usual + POOLED_SHARE * usual.mean(axis=1, keepdims=True)
    busyness = (centres / blend(roots, np.ones(len(roots)))).clip(0.3, 3)
    disagreement = np.sqrt(blend((members - centres) ** 2, np.ones(len(members))))
    return usual * busyness**GROWTH_WITH_LEVEL + DISAGREEMENT * disagreement


def calibrated_shape(scores: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Return each level's distance from the median, in widths.

    `scores` are past errors in widths, as weeks (newest first) by steps by places. An interval is read off
    their sizes where there are enough of them, and off a heavy-tailed shape where there are not.
    """
    seen = np.isfinite(scores)
    sizes, weights = np.abs(scores[seen]), (importance * recency(len(scores), HALF_LIFE))[seen]
    if not weights.sum():
        return PRIOR_SIZE * SHAPE
    # The steps of one forecast err together, and places partly so.
    count = weights.sum() ** 2 / (weights**2).sum() / (scores.shape[1] * np.sqrt(scores.shape[2]))
    size = (count * np.average(sizes, weights=weights) + PRIOR_ERRORS * PRIOR_SIZE) / (count + PRIOR_ERRORS)
    conformal = np.quantile(sizes, COVERAGES, weights=weights, method="inverted_cdf")
    outside = count * (1 - COVERAGES)
    trust = outside / (outside + PRIOR_ERRORS)
    return np.sort(trust * np.sign(SHAPE) * conformal + (1 - trust) * size * SHAPE)
