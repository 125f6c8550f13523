"""Corrects the newest weeks for the late reports that earlier releases showed to be still to come."""

import numpy as np
import pandas as pd

from models.forecast.base import Week
from models.forecast.ensemble.panel import high_levels

AGES = 3
"""How many of the newest weeks are corrected."""
RELEASES = 12
DECAY = 0.8
OWN_EVIDENCE = 1.5
"""The weight of all places' revisions in a place's own correction, in releases."""
LARGEST = np.log(1.5)


def corrected_series(week: Week) -> pd.DataFrame:
    series = week.known.series
    growth = np.zeros((AGES, len(series.columns)))
    pairs = [releases(week.earlier(back + 1), week.earlier(back), list(series)) for back in range(RELEASES)]
    before, after = np.array(pairs).transpose(1, 0, 2, 3)
    if len(series) < AGES or not (np.abs(after - before) > 0).any():
        return series
    # Each release moves a week one step nearer its final value. Busy weeks tell the most about by how much.
    sizes = np.sqrt(np.nan_to_num(before) / high_levels(series.to_numpy()))
    usable = (before > 0) & (after > 0)
    weights = usable * sizes * DECAY ** np.arange(RELEASES)[:, None, None]
    steps = np.log(np.where(usable, after, 1) / np.where(usable, before, 1)).clip(-LARGEST, LARGEST)
    common = (weights * steps).sum(axis=(0, 2)) / (weights.sum(axis=(0, 2)) + 1e-9)
    prior = OWN_EVIDENCE * weights.max(axis=0) + 1e-9
    growth = ((weights * steps).sum(axis=0) + prior * common[:, None]) / (weights.sum(axis=0) + prior)
    factors = np.ones(series.shape)
    factors[-AGES:] = np.exp(growth.cumsum(axis=0))
    return series * factors


def releases(earlier: Week, later: Week, places: list[str]) -> np.ndarray:
    """The earlier release's newest weeks, as it gave them and as the next release did."""
    dates = earlier.known.series.index[-AGES:]
    if len(dates) < AGES:
        return np.full((2, AGES, len(places)), np.nan)
    return np.array([week.known.series.reindex(index=dates, columns=places) for week in (earlier, later)])
