"""The ensemble's linear members. Each gives the changes from the last week, as steps by series."""

import numpy as np
import pandas as pd

from models.forecast.ensemble.calendar import harmonics, holiday_weeks, year_phase
from models.forecast.ensemble.features import across, describe, neighbour_weights, shifted
from models.forecast.ensemble.panel import Panel

WINDOW = 520
HALF_LIFE = 156
PENALTY = 10.0
SEASON_PENALTY = 10.0
HOLIDAY_PENALTY = 1.0
TERMS = [
    "change",
    "change_1",
    "change_2",
    "slope_8",
    "above_year",
    "all_change",
    "all_change_1",
    "all_slope_4",
    "near_change",
    "above_near",
]


def ridge(
    features: np.ndarray, changes: np.ndarray, weights: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """Fit on every week but the last, and predict that. `features` is weeks by series by terms."""
    known = ~np.isnan(changes)
    rows, share = features[known], weights[known]
    # One huge change should not set the slopes, so rows count for less the worse they fit.
    fitted = np.zeros(len(rows))
    for _ in range(3):
        misses = np.abs(changes[known] - fitted)
        robust = share / np.maximum(1, misses / (2 * misses.mean() + 1e-9)) if len(rows) else share
        weighted = rows.T * robust
        slopes = np.linalg.solve(weighted @ rows + np.diag(penalties), weighted @ changes[known])
        fitted = rows @ slopes
    return features[-1] @ slopes


def scaled(features: np.ndarray) -> np.ndarray:
    features = np.nan_to_num(features)
    return (features / (np.sqrt((features**2).mean(axis=(0, 1))) + 1e-9)).clip(-5, 5)


def autoregressions(panel: Panel, steps: np.ndarray) -> np.ndarray:
    """Two members pooled over places: without the time of year, and with it."""
    roots, reported, dates = panel.filled[-WINDOW:], panel.reported[-WINDOW:], panel.dates[-WINDOW:]
    found = describe(roots, neighbour_weights(roots))
    count = roots.shape[1]
    own = scaled(np.stack([found[name] for name in TERMS], axis=-1))
    usual = scaled((roots - np.nanmean(roots[-156:], axis=0))[..., None])
    # Places move together, so many of them are worth far fewer independent series.
    weights = np.broadcast_to(
        0.5 ** (np.arange(len(roots))[::-1, None] / HALF_LIFE) / count**0.8, roots.shape
    )
    ahead = pd.date_range(dates[0], periods=len(dates) + steps.max(), freq="7D")
    holidays, waves = holiday_weeks(ahead), harmonics(ahead, 3)

    def for_all(terms: np.ndarray) -> np.ndarray:
        return np.broadcast_to(terms[:, None], (len(terms), count, terms.shape[1]))

    plain, seasonal = [], []
    for step in steps:
        changes = shifted(reported, -step) - roots
        now, then = slice(0, len(dates)), slice(step, step + len(dates))
        calendar = for_all(np.hstack([holidays[then], holidays[now]]))
        terms = np.concatenate([own, calendar], axis=-1)
        penalties = np.r_[np.full(own.shape[-1], PENALTY), np.full(calendar.shape[-1], HOLIDAY_PENALTY)]
        plain.append(ridge(terms, changes, weights, penalties))
        terms = np.concatenate([terms, usual, for_all(waves[then])], axis=-1)
        penalties = np.r_[penalties, PENALTY, np.tile([1, 2, 4], 2) * SEASON_PENALTY]
        seasonal.append(ridge(terms, changes, weights, penalties))
    return np.array([plain, seasonal])


def smoothed(panel: Panel, steps: np.ndarray) -> np.ndarray:
    """Persistence of a level that is smoothed as much as suits each series."""
    roots = pd.DataFrame(panel.filled[-104:])
    levels = np.array([roots.ewm(alpha=alpha).mean() for alpha in (0.3, 0.5, 0.7, 1.0)])
    errors = np.nansum((levels[:, :-1] - panel.reported[-104:][1:]) ** 2, axis=1)
    best = levels[errors.argmin(axis=0), -1, np.arange(roots.shape[1])]
    return np.tile(best - panel.filled[-1], (len(steps), 1))


SIGNAL_PENALTY = (0.3, 1.0)
SCREEN = 2
SIGNAL_HALF_LIFE = 104


def with_signals(
    roots: np.ndarray, reported: np.ndarray, signals: np.ndarray, steps: np.ndarray, delay: int
) -> np.ndarray:
    """Two members for one place: the series' level from the covariates' levels, and change from change."""
    typical = np.nanmean(np.abs(signals), axis=0) + 1e-9
    signals = pd.DataFrame(np.arcsinh(2 * signals / typical)).ffill().to_numpy()
    change = roots - shifted(roots[:, None], 1)[:, 0]
    moves = np.hstack(
        [
            signals - shifted(signals, max(delay, 1)),
            shifted(signals, max(delay, 1)) - shifted(signals, max(delay, 1) + 1),
        ]
    )
    weights = 0.5 ** (np.arange(len(roots))[::-1] / SIGNAL_HALF_LIFE)
    members = []
    for step in steps:
        target = shifted(reported[:, None], -step)[:, 0]
        level = (
            screened(np.column_stack([roots, change]), signals, target, weights, SIGNAL_PENALTY[0])
            - roots[-1]
        )
        own = np.column_stack([change, roots])
        members.append([level, screened(own, moves, target - roots, weights, SIGNAL_PENALTY[1])])
    return np.transpose(members)


def screened(
    own: np.ndarray, signals: np.ndarray, target: np.ndarray, weights: np.ndarray, penalty: float
) -> float:
    """Ridge in which a covariate is shrunk less the better it has followed the target."""
    known = ~np.isnan(target)
    if known.sum() < 20:
        return np.nan
    mean = np.average(target[known], weights=weights[known])
    columns = pd.DataFrame(np.hstack([own, signals]))
    columns = columns.fillna(columns.mean()).fillna(0).to_numpy()
    columns = columns - np.average(columns[known], axis=0, weights=weights[known])
    columns = (columns / (columns.std(axis=0) + 1e-9)).clip(-5, 5)
    likeness = np.abs(columns[known].T @ (target[known] - mean))[own.shape[1] :] ** SCREEN + 1e-12
    penalties = np.r_[np.full(own.shape[1], 5.0), penalty * 30 * likeness.sum() / likeness]
    return mean + ridge(columns[:, None], (target - mean)[:, None], weights[:, None], penalties)[0]
