"""Quantile gradient boosting, pooled over all places and over related older series."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from models.forecast.ensemble.calendar import year_phase
from models.forecast.ensemble.features import LOOK_BACK, describe, neighbour_weights, shifted
from models.forecast.ensemble.panel import Panel

LEVELS = (0.1, 0.5, 0.9)
MOST_ROWS = 60_000
FEWEST_ROWS = 100
TREES = 100
PARAMS = dict(learning_rate=0.1, num_leaves=31, min_data_in_leaf=40, feature_fraction=0.6, max_bin=63)
OWN_SHARE = 0.4


def table_of(roots: np.ndarray, phase: np.ndarray, neighbours: np.ndarray, is_target: bool) -> np.ndarray:
    """Weeks by series by features."""
    columns = [*describe(roots, neighbours).values(), phase[:, None], np.array(is_target)]
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)


def arrays_of(panel: Panel) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return panel.filled, panel.reported, year_phase(panel.dates)


def examples(
    filled: np.ndarray,
    reported: np.ndarray,
    phase: np.ndarray,
    is_target: bool,
    steps: np.ndarray,
    most: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `most` rows of features, each with its change over one of the steps, per root of that step."""
    changes = np.stack([(shifted(reported, -step) - filled) / np.sqrt(step) for step in steps], axis=-1)
    weeks, series, columns = np.nonzero(~np.isnan(changes) & ~np.isnan(reported)[..., None])
    # Busy weeks carry nearly all of a forecast's error, so they are likelier to be drawn.
    keys = np.random.default_rng(seed).exponential(size=len(weeks)) / filled[weeks, series] ** 3
    drawn = np.sort(np.argsort(keys)[:most])
    weeks, series, columns = weeks[drawn], series[drawn], columns[drawn]
    table = table_of(filled, phase, neighbour_weights(filled), is_target)
    return np.column_stack([table[weeks, series], steps[columns]]), changes[weeks, series, columns]


def fit(steps: np.ndarray, *panels: np.ndarray, level: float, seed: int) -> np.ndarray:
    """Return the booster's text. `panels` are `arrays_of` the target, then of any history."""
    import lightgbm

    parts = [examples(*panels[:3], True, steps, int(MOST_ROWS * OWN_SHARE), seed)]
    if len(panels) > 3:
        parts.append(examples(*panels[3:], False, steps, MOST_ROWS - len(parts[0][1]), seed))
    features, changes = (np.concatenate(part) for part in zip(*parts, strict=True))
    if len(changes) < FEWEST_ROWS:
        return np.zeros(0, np.uint8)
    settings = {
        "objective": "quantile",
        "alpha": level,
        "seed": seed,
        "num_threads": 1,
        "verbose": -1,
        "force_col_wise": True,
    }
    booster = lightgbm.train(settings | PARAMS, lightgbm.Dataset(features, changes), TREES)
    return np.frombuffer(booster.model_to_string().encode(), np.uint8)


def load(text: np.ndarray) -> Any:
    import lightgbm

    return lightgbm.Booster(model_str=text.tobytes().decode())


def predict(boosters: list[Any], panel: Panel, steps: np.ndarray) -> np.ndarray:
    """The changes from the last week, as levels by steps by series."""
    recent = slice(-LOOK_BACK, None)
    latest = table_of(
        panel.filled[recent], year_phase(panel.dates[recent]), neighbour_weights(panel.filled), True
    )[-1]
    rows = np.vstack([np.column_stack([latest, np.full(len(latest), step)]) for step in steps])
    changes = np.array([booster.predict(rows, num_threads=1) for booster in boosters])
    return changes.reshape(len(boosters), len(steps), -1) * np.sqrt(steps)[:, None]
