"""What each week of a panel says about the weeks after it. No feature looks past its own week."""

import numpy as np
import pandas as pd

LOOK_BACK = 60


def shifted(table: np.ndarray, weeks: int) -> np.ndarray:
    """Row t holds row t - weeks."""
    moved = np.roll(table, weeks, axis=0)
    moved[slice(None, weeks) if weeks >= 0 else slice(weeks, None)] = np.nan
    return moved


def across(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each series, the mean of those reported that week, by a matrix of weights."""
    total = ~np.isnan(table) @ weights
    return np.nan_to_num(table) @ weights / np.where(total > 0, total, np.nan)


def neighbour_weights(roots: np.ndarray) -> np.ndarray:
    """Neighbours are the series that have moved alike, which needs no map."""
    moves = np.nan_to_num(roots - shifted(roots, 2))
    lengths = np.linalg.norm(moves, axis=0) + 1e-9
    likeness = (moves.T @ moves / np.outer(lengths, lengths)).clip(min=0.01)
    np.fill_diagonal(likeness, 0.01)
    return (likeness / likeness.max(axis=0)) ** 8


def describe(roots: np.ndarray, neighbours: np.ndarray) -> dict[str, np.ndarray]:
    """Each feature as weeks by series."""
    table = pd.DataFrame(roots)
    change = roots - shifted(roots, 1)

    def rolling(weeks: int, of: pd.DataFrame = table) -> pd.api.typing.Rolling:
        return of.rolling(weeks, min_periods=1)

    own = {
        "level": roots,
        "change": change,
        "change_1": shifted(change, 1),
        "change_2": shifted(change, 2),
        "slope_2": (roots - shifted(roots, 2)) / 2,
        "slope_4": (roots - shifted(roots, 4)) / 4,
        "slope_8": (roots - shifted(roots, 8)) / 8,
        "bend": roots - 2 * shifted(roots, 2) + shifted(roots, 4),
        "below_peak": rolling(20).max().to_numpy() - roots,
        "above_trough": roots - rolling(20).min().to_numpy(),
        "burden": rolling(16, table**4).mean().to_numpy(),
        "above_year": roots - rolling(52).mean().to_numpy(),
        "roughness": rolling(16, pd.DataFrame(change).diff().abs()).mean().to_numpy(),
    }
    everyone = np.ones_like(neighbours)
    shared = ["level", "change", "change_1", "slope_2", "slope_4", "bend", "below_peak", "burden"]
    return (
        own
        | {f"all_{name}": across(own[name], everyone) for name in shared}
        | {f"near_{name}": across(own[name], neighbours) for name in ("change", "slope_2", "slope_4")}
        | {"above_near": roots - across(roots, neighbours)}
    )
