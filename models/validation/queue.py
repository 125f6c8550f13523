"""How much each report counts in the map, and which ones a reviewer should see first."""

import zlib

import numpy as np
import pandas as pd

REJECTED = 0.2
AUDIT_SHARE, FEWEST_AUDITED, MOST_AUDITED = 0.2, 3, 10
AUDIT_EVERY = 5
FAR_KM = 500


def map_weights(reports: pd.DataFrame) -> pd.Series:
    """A report that is waiting, or all but surely wrong, counts for nothing."""
    return (reports["score"] * reports["precision_weight"]).where(reports["score"] > REJECTED, 0.0)


def likely_effect(reports: pd.DataFrame) -> pd.Series:
    """From 0 to 1: the paper's surprises (suitable but outside, inside but unsuitable), if isolated."""
    suitability = reports["suitability"].fillna(0.95)  # With no map to contradict, a report is no surprise.
    surprise = (0.5 + suitability / 2).where(reports["distance_km"] > 0, 1 - suitability)
    isolation = (reports["nearest_km"].fillna(FAR_KM) / FAR_KM).clip(0.02, 1) ** 0.5
    # A report on a whole country cannot move the map, but may widen the extent.
    return (surprise * isolation * reports["precision_weight"].clip(lower=0.1)).round(4)


def with_audits_spread(is_audit: pd.Series) -> pd.Index:
    """Return the index in the queue's order: each kind keeps its own, and audits take every fifth place."""
    rank = is_audit.groupby(is_audit).cumcount()
    places = ((rank + 1) * AUDIT_EVERY - 1).where(is_audit, rank + rank // (AUDIT_EVERY - 1))
    return places.sort_values().index


def audit_sample(scored: pd.Series) -> pd.Series:
    """Choose among the ids of the reports that a scorer answered in one run, the same each time."""
    size = int(np.clip(round(AUDIT_SHARE * len(scored)), FEWEST_AUDITED, MOST_AUDITED))
    return scored.iloc[np.argsort([zlib.crc32(name.encode()) for name in scored], kind="stable")[:size]]
