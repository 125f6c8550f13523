"""Gradient boosting of the median change, pooled over places, steps and related older series."""

from typing import Any

import numpy as np

from models.forecast.ensemble.calendar import year_phase
from models.forecast.ensemble.features import LOOK_BACK, describe, neighbour_weights, shifted
from models.forecast.ensemble.panel import Panel

OWN_ROWS = 25_000
HISTORY_ROWS = 75_000
FEWEST_ROWS = 100
TREES = 120


def arrays_of(panel: Panel) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return panel.filled, panel.reported, year_phase(panel.dates)


def table_of(roots: np.ndarray, phase: np.ndarray, neighbours: np.ndarray, is_target: bool) -> np.ndarray:
    """Weeks by series by features."""
    columns = [*describe(roots, neighbours).values(), phase[:, None], np.array(is_target)]
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)


def examples(
    arrays: tuple[np.ndarray, ...], is_target: bool, steps: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of features that end with a step, and each one's change divided by the root of its step."""
    filled, reported, phase = arrays
    changes = np.stack([(shifted(reported, -step) - reported) / np.sqrt(step) for step in steps], axis=-1)
    weeks, series, columns = np.nonzero(~np.isnan(changes))
    # Busy weeks carry nearly all of a forecast's error, so they are likelier to be drawn.
    keys = np.random.default_rng(seed).exponential(size=len(weeks)) / filled[weeks, series] ** 3
    drawn = np.sort(np.argsort(keys)[: OWN_ROWS if is_target else HISTORY_ROWS])
    weeks, series, columns = weeks[drawn], series[drawn], columns[drawn]
    table = table_of(filled, phase, neighbour_weights(filled), is_target)
    return np.column_stack([table[weeks, series], steps[columns]]), changes[weeks, series, columns]


def fit(steps: np.ndarray, *arrays: np.ndarray, seed: int) -> np.ndarray:
    """Return the trees as text, or nothing. `arrays` are `arrays_of` the target, then of any history."""
    import lightgbm

    parts = [
        examples(arrays[start : start + 3], start == 0, steps, seed) for start in range(0, len(arrays), 3)
    ]
    features, changes = (np.concatenate(part) for part in zip(*parts, strict=True))
    if len(changes) < FEWEST_ROWS:
        return np.zeros(0, np.uint8)
    settings = {
        "objective": "quantile",
        "alpha": 0.5,
        "learning_rate": 0.08,
        "num_leaves": int(np.clip(len(changes) // 500, 4, 63)),
        "min_data_in_leaf": int(np.clip(len(changes) // 100, 20, 100)),
        "feature_fraction": 0.3,
        "max_bin": 63,
        "seed": seed,
        "num_threads": 1,
        "force_col_wise": True,
        "verbose": -1,
    }
    booster = lightgbm.train(settings, lightgbm.Dataset(features, changes), TREES)
    return np.frombuffer(booster.model_to_string().encode(), np.uint8)


def load(text: np.ndarray) -> Any | None:
    import lightgbm

    return lightgbm.Booster(model_str=text.tobytes().decode()) if len(text) else None


def latest_rows(panel: Panel, steps: np.ndarray) -> np.ndarray:
    """Steps by series by features, for the panel's last week."""
    recent = slice(-LOOK_BACK, None)
    neighbours = neighbour_weights(panel.filled)
    latest = table_of(panel.filled[recent], year_phase(panel.dates[recent]), neighbours, True)[-1]
    return np.array([np.column_stack([latest, np.full(len(latest), step)]) for step in steps])


def predict(boosters: list[Any | None], rows: np.ndarray) -> np.ndarray:
    """The boosters' mean change from the last week, as steps by series. NaN if none could be fitted."""
    flat = rows.reshape(-1, rows.shape[-1])
    changes = [booster.predict(flat, num_threads=1) for booster in boosters if booster is not None]
    mean = np.mean(changes, axis=0) if changes else np.full(len(flat), np.nan)
    return mean.reshape(rows.shape[:2]) * np.sqrt(rows[..., -1])
