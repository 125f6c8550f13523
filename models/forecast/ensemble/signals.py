"""The members that read covariates, such as searches and weather. They are fitted place by place."""

import numpy as np
import pandas as pd

from models.forecast.ensemble.calendar import holiday_terms
from models.forecast.ensemble.features import shifted
from models.forecast.ensemble.panel import Panel
from models.forecast.ensemble.ridge import robust_slopes, unit_sized

FEWEST_WEEKS = 26
MOST_SIGNALS = 150
OWN_PENALTY = 0.5
SIGNAL_PENALTY = 2.5


def with_signals(panel: Panel, column: int, signals: np.ndarray, steps: np.ndarray, delay: int) -> np.ndarray:
    """Return two members by steps: from how the covariates have moved since the series' last week, and
    from that and their levels. `signals` has a row for each of the panel's last weeks.
    """
    # Like a logarithm above a covariate's usual size, and gentle on the zeros of a rare search term.
    usual = pd.DataFrame(signals).abs().mean().to_numpy()
    levels = pd.DataFrame(np.arcsinh(signals / (usual + 1e-9))).ffill().to_numpy()
    recent = slice(-len(levels), None)
    roots, reported = panel.filled[recent, column], panel.reported[recent, column]
    moves = levels - shifted(levels, max(delay, 1))
    own = np.column_stack([roots, np.diff(roots, prepend=np.nan)])
    members = np.full((2, len(steps)), np.nan)
    for index, step in enumerate(steps):
        changes = shifted(reported, -step) - roots
        known = ~np.isnan(changes) & ~np.isnan(moves).all(axis=1)
        if known.sum() >= FEWEST_WEEKS:
            holidays = holiday_terms(panel.dates[recent], step)
            for member, terms in enumerate([moves, np.hstack([moves, levels])]):
                members[member, index] = screened_ridge(own, holidays, terms, changes, known)
    return members


def screened_ridge(
    own: np.ndarray, holidays: np.ndarray, signals: np.ndarray, changes: np.ndarray, known: np.ndarray
) -> float:
    """Predict the last week's change. A covariate is shrunk less, the more it has added to the series' own
    terms; all of them share one budget, so that many useless ones do no more harm than a few.
    """
    own, signals = (
        unit_sized(terms - pd.DataFrame(terms[known]).mean().to_numpy()) for terms in (own, signals)
    )
    drift = changes[known].mean()
    rest = np.column_stack([changes[known] - drift, signals[known]])
    rest = unit_sized(rest - own[known] @ np.linalg.lstsq(own[known], rest)[0])
    likeness = (rest[:, 0] @ rest[:, 1:]) ** 2 + 1e-9
    best = np.argsort(-likeness, kind="stable")[:MOST_SIGNALS]
    terms = np.hstack([own, holidays, signals[:, best]])
    penalties = np.append(
        np.full(terms.shape[1] - len(best), OWN_PENALTY), SIGNAL_PENALTY * likeness.sum() / likeness[best]
    )
    return drift + terms[-1] @ robust_slopes(
        terms[known], changes[known] - drift, np.ones(known.sum()), penalties
    )
