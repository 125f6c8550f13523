"""What a scorer knows of a report. It is worked out once, from what was published before the report came."""

import numpy as np
import pandas as pd

from models.geography.borders import Borders
from models.geography.sphere import km_to_nearest, on_sphere
from models.validation.extent import LEAST_SCORE, signed_distance

FEATURES = ["suitability", "distance_km", "nearest_km"]


def report_features(
    reports: pd.DataFrame,
    suitability: np.ndarray | None,
    classes: pd.DataFrame | None,
    earlier: pd.DataFrame,
    borders: Borders,
) -> pd.DataFrame:
    """Return the columns of `FEATURES`, with NaN for what is not known yet.

    `suitability` is each report's on the last map, `classes` the last extent, and `earlier` the reports
    behind them, with their `score`.
    """
    accepted = earlier[(earlier["score"] >= LEAST_SCORE) & (earlier["precision"] != "country")]
    points, others = (on_sphere(rows["longitude"], rows["latitude"]) for rows in (reports, accepted))
    features = {
        "suitability": np.nan if suitability is None else suitability,
        "distance_km": np.nan if classes is None else signed_distance(reports, classes, borders),
        "nearest_km": km_to_nearest(points, others),
    }
    return pd.DataFrame(features, reports.index, dtype=float)


def is_scorable(reports: pd.DataFrame) -> np.ndarray:
    return reports[["suitability", "distance_km"]].notna().all(axis=1).to_numpy()


def feed_columns(reports: pd.DataFrame, feeds: list[str]) -> np.ndarray:
    """A feed that training never saw has all zeros."""
    return (reports["feed"].to_numpy(object)[:, None] == np.array(feeds, object)).astype(float)
