"""The paper's measures: series made daily by linear interpolation, and each version's RMSE."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from models.wikipedia.entries import placed
from models.wikipedia.history import SERIES
from models.wikipedia.revisions import Edit, Series, Statement
from models.wikipedia.subject import Subject

ERROR_TYPES = {
    **dict.fromkeys(SERIES, "str"),
    "revision": "Int64",
    "revised_at": "datetime64[us]",
    "days": "int64",
    "rmse": "float64",
}
# Beyond this a straight line says nothing about the days between.
LONGEST_GAP = 366

Totals = Mapping[dt.date, float]


def every_day(totals: Totals) -> tuple[np.ndarray, np.ndarray]:
    """Return the days from the first to the last, as ordinals, and their values."""
    known = np.array([date.toordinal() for date in sorted(totals)])
    spans = [np.arange(a, b) if b - a <= LONGEST_GAP else [a] for a, b in pairwise(known)]
    days = np.concatenate([*spans, known[-1:]])
    return days, np.interp(days, known, [totals[date] for date in sorted(totals)])


def daily(history: pd.DataFrame) -> pd.DataFrame:
    """The current figures, and with `interpolated` the days between running totals.

    Such a day has the revision of the figure after it.
    """
    current = history[history["flag"] == ""].astype({"value": "float64"}).assign(interpolated=False)
    parts = [current]
    for _, own in current[current["basis"] == "cumulative"].groupby(SERIES):
        days, values = every_day(dict(zip(own["date"].dt.date, own["value"], strict=True)))
        dates = pd.to_datetime(days - dt.date(1970, 1, 1).toordinal(), unit="D").as_unit("us")
        filled = own.iloc[own["date"].searchsorted(dates)].assign(date=dates, value=values.round(2))
        parts.append(filled[~filled["date"].isin(own["date"])].assign(interpolated=True, bound=""))
    return pd.concat(parts).sort_values([*SERIES, "date"], ignore_index=True)


def rmse(totals: Totals, official: tuple[np.ndarray, np.ndarray]) -> tuple[int, float]:
    """Return how many days both cover, and the error over them."""
    days, values = every_day(totals)
    _, own, theirs = np.intersect1d(days, official[0], assume_unique=True, return_indices=True)
    return len(own), float(np.sqrt(np.mean((values[own] - official[1][theirs]) ** 2))) if len(own) else np.nan


def version_errors(
    edits: Sequence[Edit], subject: Subject, official: Mapping[tuple[str, str], Totals]
) -> pd.DataFrame:
    """Score each running total as it stood after every edit that changed it, bad edits included.

    `official` is keyed by place and measure. Returns the columns of `ERROR_TYPES`.
    """
    truths = {key: every_day(totals) for key, totals in official.items() if totals}
    standing: dict[Series, dict[Statement, Statement]] = defaultdict(dict)
    rows = []
    for revision, changes in edits:
        if changes is None:
            continue
        own = placed(changes, subject.whole)
        touched = {s.series for s in (*own.added, *own.removed) if s.series.basis == "cumulative"}
        touched = {series for series in touched if (series.place, series.measure) in truths}
        newest = {s.series: s.date for s in sorted(own.added, key=lambda statement: statement.date)}
        for statement in own.removed:
            old = standing[statement.series].get(statement)
            if old and not (old.is_latest and newest.get(old.series, old.date) > old.date):
                del standing[old.series][old]
        for statement in own.added:
            standing[statement.series][statement] = statement
        for series in sorted(touched):
            if totals := {statement.date: statement.value for statement in standing[series].values()}:
                days, error = rmse(totals, truths[series.place, series.measure])
                rows += [(*series, revision.id, revision.time, days, error)] if days else []
    return pd.DataFrame(rows, columns=list(ERROR_TYPES)).astype(ERROR_TYPES)
