"""Series of any size and unit, put on one scale so that they can be learned from together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.forecast.scale import high_levels, rooted, unrooted, without_wild

LONGEST_GAP = 6
"""A place may be four weeks overdue, with a wild last value that follows a missing one."""
FLOOR_SHARE = 0.8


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
    def of(cls, table: pd.DataFrame) -> Panel:
        values = without_wild(table).to_numpy(float)
        scales = high_levels(values)
        reported = rooted(values, scales)
        return cls(pd.DatetimeIndex(table.index), list(table), scales, reported, bridged(reported))

    def to_roots(self, values: np.ndarray) -> np.ndarray:
        return rooted(values, self.scales)

    def to_values(self, roots: np.ndarray) -> np.ndarray:
        """Series are the last axis."""
        return unrooted(roots, self.scales)


def bridged(roots: np.ndarray) -> np.ndarray:
    return pd.DataFrame(roots).interpolate(limit=LONGEST_GAP).to_numpy()


def shaped_like(history: pd.DataFrame, target: Panel) -> pd.DataFrame:
    """Make related series swing as the target does.

    Illness rates ride on a floor of other diseases, and laboratory rates fall to nothing. So each loses most
    of its floor, and all are raised to the power that gives them the target's ratio of usual to high weeks.
    """
    floor = history.rolling(52, min_periods=1).quantile(0.1)
    excess = (history - FLOOR_SHARE * floor).clip(lower=0)
    usual = [np.nanmedian(panel.reported).clip(0.4, 0.95) for panel in (target, Panel.of(excess))]
    return excess ** np.clip(np.log(usual[0]) / np.log(usual[1]), 0.5, 1.5)
