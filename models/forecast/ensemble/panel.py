"""Series of any size and unit, put on one scale so that they can be learned from together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

POWER = 0.25
OFFSET = 0.01
"""As a share of the series' high level. It keeps a step from 0 to 1 case from looking like an epidemic."""
SCALE_WEEKS = 260
LONGEST_GAP = 4
FLOOR_SHARE = 0.8
WILD_RATIO = 3
WILD_CHANGES = 4


@dataclass(frozen=True)
class Panel:
    """Weeks by series, as fourth roots of each series over its high level."""

    dates: pd.DatetimeIndex
    places: list[str]
    scales: np.ndarray
    reported: np.ndarray
    """NaN for a missing or wild week."""
    filled: np.ndarray
    """With short gaps bridged, and the last value carried forward."""

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Panel":
        values = without_wild(table.to_numpy(float), high_levels(table.to_numpy(float)))
        scales = high_levels(values)
        reported = rooted(values, scales)
        return cls(pd.DatetimeIndex(table.index), list(table), scales, reported, bridged(reported))

    def to_roots(self, values: np.ndarray) -> np.ndarray:
        return rooted(values, self.scales)

    def to_values(self, roots: np.ndarray) -> np.ndarray:
        """Series are the last axis."""
        return (roots.clip(min=0) ** (1 / POWER) - OFFSET) * self.scales


def rooted(values: np.ndarray, scales: np.ndarray) -> np.ndarray:
    return ((values / scales).clip(min=-OFFSET) + OFFSET) ** POWER


def high_levels(values: np.ndarray) -> np.ndarray:
    seen = [column[~np.isnan(column)][-SCALE_WEEKS:] for column in values.T]
    return np.array([np.quantile(column, 0.95, method="lower") or column.max() or 1.0 for column in seen])


def without_wild(values: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Blank a lone value far from its neighbours. A real leap is believed once a second week confirms it."""
    roots = pd.DataFrame(rooted(values, scales))
    before, after = roots.ffill().shift().to_numpy(), roots.bfill().shift(-1).to_numpy()
    rise, fall = roots.to_numpy() - before, roots.to_numpy() - after
    usual = pd.DataFrame(np.abs(rise)).quantile(0.9, interpolation="lower").to_numpy()
    limit = np.maximum(WILD_CHANGES * usual, (WILD_RATIO**POWER - 1) * np.minimum(roots.to_numpy(), before))
    is_wild = (np.abs(rise) > limit) & (np.isnan(after) | (np.sign(rise) * fall > 0.5 * limit))
    return np.where(is_wild, np.nan, values)


def bridged(roots: np.ndarray) -> np.ndarray:
    return pd.DataFrame(roots).interpolate(limit=LONGEST_GAP + 1).to_numpy()


def shaped_like(history: pd.DataFrame, target: Panel) -> pd.DataFrame:
    """Make related series swing as the target does.

    Illness rates ride on a floor of other diseases, and laboratory rates fall to nothing. So each loses most
    of its floor, and all are raised to the power that gives them the target's ratio of usual to high weeks.
    """
    floor = history.rolling(52, min_periods=1).quantile(0.1)
    excess = (history - FLOOR_SHARE * floor).clip(lower=0)
    usual = [np.nanmedian(panel.reported).clip(0.4, 0.95) for panel in (target, Panel.of(excess))]
    return excess ** np.clip(np.log(usual[0]) / np.log(usual[1]), 0.5, 1.5)
