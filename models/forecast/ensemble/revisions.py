"""Corrects the newest weeks for the late reports that earlier releases showed to be still to come."""

import numpy as np
import pandas as pd

from models.forecast.base import Week
from models.forecast.scale import high_levels

AGES = 3
"""How many of the newest weeks are corrected."""
RELEASES = 12
DECAY = 0.8
POOLED_EVIDENCE = 1.5
"""What all places' revisions count for in one place's correction, in releases of its own."""
LARGEST = np.log(1.5)


def corrected_series(week: Week) -> pd.DataFrame:
    series = week.known.series
    recent = [week.earlier(back).memo(last_revision) for back in range(RELEASES)]
    if len(series) < AGES or all(revision is None for revision in recent):
        return series
    unknown = np.full((2 * AGES, len(series.columns)), np.nan)
    pairs = [unknown if pair is None else pair.reindex(columns=series.columns) for pair in recent]
    before, after = np.split(np.array(pairs), 2, axis=1)

    usable = (before > 0) & (after > 0)
    steps = np.log(np.where(usable, after, 1) / np.where(usable, before, 1)).clip(-LARGEST, LARGEST)
    # A revision to a busy week is less a matter of chance than one to a quiet week.
    sizes = np.sqrt(np.nan_to_num(before) / high_levels(series.to_numpy()))
    weights = usable * sizes * DECAY ** np.arange(RELEASES)[:, None, None]
    common = (weights * steps).sum(axis=(0, 2)) / (weights.sum(axis=(0, 2)) + 1e-9)
    pooled = POOLED_EVIDENCE * weights.max(axis=0) + 1e-9
    growth = ((weights * steps).sum(axis=0) + pooled * common[:, None]) / (weights.sum(axis=0) + pooled)

    # One correction among otherwise final releases is no habit, but releases before the first are unknown.
    revised = np.array([pair is not None for pair in recent])
    growth *= revised[: np.flatnonzero(revised)[-1] + 1].mean()

    # The newest week has every age's revision ahead of it, and the oldest only the last.
    factors = np.ones(series.shape)
    factors[-AGES:] = np.exp(growth.cumsum(axis=0))
    return series * factors


def last_revision(week: Week) -> pd.DataFrame | None:
    """The previous release's newest weeks as it gave them, then as this one does. None if they agree."""
    before = week.earlier(1).known.series.tail(AGES)
    after = week.known.series.reindex_like(before)
    is_revised = len(before) == AGES and (np.abs(after.to_numpy() - before.to_numpy()) > 0).any()
    return pd.concat([before, after]) if is_revised else None
