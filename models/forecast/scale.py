"""One scale for series of any size and unit, and the wild values that show up on it."""

import numpy as np
import pandas as pd

POWER = 0.25
OFFSET = 0.01
"""As a share of the series' high level. It keeps a step from 0 to 1 case from looking like an epidemic."""
SCALE_WEEKS = 260
WILD_RATIO = 3
WILD_CHANGES = 4


def high_levels(values: np.ndarray) -> np.ndarray:
    seen = [column[~np.isnan(column)][-SCALE_WEEKS:] for column in values.T]
    return np.array([np.quantile(column, 0.95, method="lower") or column.max() or 1.0 for column in seen])


def rooted(values: np.ndarray, scales: np.ndarray) -> np.ndarray:
    return ((values / scales).clip(min=-OFFSET) + OFFSET) ** POWER


def unrooted(roots: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Rounding brings a zero back as zero."""
    return (roots.clip(min=0) ** (1 / POWER) - OFFSET).round(14) * scales


def large_change(changes: np.ndarray) -> np.ndarray:
    """For each series, the size that one weekly change in ten passes."""
    return pd.DataFrame(np.abs(changes)).quantile(0.9, interpolation="lower").to_numpy()


def without_wild(table: pd.DataFrame) -> pd.DataFrame:
    """Blank a lone value far from its neighbours.

    A real leap is believed if it carries on a steep rise, or once a second week confirms it. A value after
    a long gap has nothing to be compared with.
    """
    roots = pd.DataFrame(rooted(table.to_numpy(float), high_levels(table.to_numpy(float))))
    before, after = roots.ffill(limit=1).shift().to_numpy(), roots.bfill(limit=1).shift(-1).to_numpy()
    rise, fall = roots.to_numpy() - before, roots.to_numpy() - after
    large = large_change(rise)
    limit = np.maximum(WILD_CHANGES * large, (WILD_RATIO**POWER - 1) * np.minimum(roots.to_numpy(), before))
    carries_on = (rise > 0) & (pd.DataFrame(rise).shift().to_numpy() > np.maximum(large, rise / WILD_CHANGES))
    is_alone = np.where(np.isnan(after), ~carries_on, np.sign(rise) * fall > limit / 2)
    return table.mask((np.abs(rise) > limit) & is_alone)
