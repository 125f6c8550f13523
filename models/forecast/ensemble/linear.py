"""Members that extrapolate the series itself. Each gives changes from the last week, steps by series."""

import numpy as np
import pandas as pd

from models.forecast.ensemble.calendar import harmonics, holiday_terms
from models.forecast.ensemble.features import describe, neighbour_weights, shifted
from models.forecast.ensemble.panel import Panel
from models.forecast.ensemble.ridge import robust_slopes, unit_sized
from models.forecast.scale import POWER, large_change

WINDOW = 520
HALF_LIFE = 300
PENALTY = 20.0
SEASON_PENALTY = 5.0
HOLIDAY_PENALTY = 0.5
TERMS = ["change", "change_1", "change_2", "slope_8", "above_year", "above_trough"]
SHARED_TERMS = ["all_change", "all_change_1", "all_slope_4", "near_change", "above_near"]
HARMONICS = 3
SMOOTHINGS = (0.3, 0.5, 0.7, 1.0)
SURGE = 1.6**POWER - 1
"""Growth of 60%, as a root."""
FEWEST_BEFORE_SURGE = 8
HIGH = 0.85
"""About half of a series' high level. Above it epidemics run out of people, and turn."""


def autoregressions(panel: Panel, steps: np.ndarray) -> np.ndarray:
    """Two members pooled over places: one blind to the time of year, and one with seasonal terms."""
    roots, reported, dates = panel.filled[-WINDOW:], panel.reported[-WINDOW:], panel.dates[-WINDOW:]
    weeks, places = roots.shape
    found = describe(roots, neighbour_weights(roots))
    own = [found[name] for name in TERMS + (SHARED_TERMS if places > 1 else [])]
    plain = unit_sized(np.stack([*own, np.maximum(roots - HIGH, 0)], axis=-1))
    above_usual = unit_sized((roots - np.nanmean(roots[-156:], axis=0))[..., None])
    # Places move together, so many of them are worth far fewer independent series.
    weights = 0.5 ** (np.arange(weeks)[::-1, None] / HALF_LIFE) / places**0.8 * roots / np.nanmean(roots)

    def for_all_places(terms: np.ndarray) -> np.ndarray:
        return np.broadcast_to(terms[:, None], (weeks, places, terms.shape[1]))

    members = []
    for step in steps:
        changes = shifted(reported, -step) - roots
        known = ~np.isnan(changes)
        waves = harmonics(dates + pd.Timedelta(weeks=step), HARMONICS)
        blocks: list[tuple[np.ndarray, float | np.ndarray]] = [
            (plain, PENALTY),
            (for_all_places(holiday_terms(dates, step)), HOLIDAY_PENALTY),
            (above_usual, PENALTY),
            (for_all_places(waves), SEASON_PENALTY * np.tile(2 ** np.arange(HARMONICS), 2)),
        ]
        for chosen in (blocks[:2], blocks):
            terms = np.concatenate([block for block, _ in chosen], axis=-1)
            penalties = np.concatenate(
                [np.broadcast_to(penalty, block.shape[-1]) for block, penalty in chosen]
            )
            members.append(terms[-1] @ robust_slopes(terms[known], changes[known], weights[known], penalties))
    return np.array([members[0::2], members[1::2]])


def smoothed(panel: Panel, steps: np.ndarray) -> np.ndarray:
    """Persistence of a level that is smoothed as much as has suited each series."""
    roots = pd.DataFrame(panel.filled[-104:])
    levels = np.array([roots.ewm(alpha=alpha).mean() for alpha in SMOOTHINGS])
    errors = np.nansum((levels[:, :-1] - panel.reported[-104:][1:]) ** 2, axis=1)
    best = levels[errors.argmin(axis=0), -1, np.arange(roots.shape[1])]
    return np.tile(best - panel.filled[-1], (len(steps), 1))


def least_growth(panel: Panel, steps: np.ndarray) -> np.ndarray:
    """The least change for a series that is soaring past all it has shown before; otherwise minus infinity.

    Members that have seen only noise around a level would pull an outbreak straight back to it.
    """
    if len(panel.filled) < FEWEST_BEFORE_SURGE:
        return np.full((len(steps), len(panel.places)), -np.inf)
    roots, record = panel.reported[-3:], np.fmax.reduce(panel.filled[:-3])
    changes = np.diff(roots, axis=0)
    is_steep = changes > np.maximum(large_change(np.diff(panel.filled, axis=0)), SURGE * roots[:-1])
    is_surge = is_steep.all(axis=0) & (roots[-1] > (1 + SURGE) * record)
    return np.where(is_surge, changes.mean(axis=0) * (1 - 0.5 ** steps[:, None]), -np.inf)
