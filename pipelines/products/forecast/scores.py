"""Keeps `forecast_scores` in step with the truth, as that arrives and is revised."""

import logging

import pandas as pd
import sqlalchemy as sa

from models.forecast.metrics import SCORES, interval_scores
from models.forecast.quantiles import LEVELS
from models.known import end_of_day
from pipelines.products.forecast import PRODUCT
from pipelines.products.forecast.inputs import REQUIRED
from pipelines.warehouse.database import Warehouse, insert_frame, read_frame
from pipelines.warehouse.editions import newest_as_of
from pipelines.warehouse.facts import value_known_by
from pipelines.warehouse.schema import forecast_score_rows as score_rows

log = logging.getLogger(__name__)

FORECAST = ["reference_date", "location", "horizon", "target_end_date"]


def awaiting_truth(published: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """A row for each published forecast, with the baseline's of the same day and no score yet."""
    own = published[published["output_type"] == "quantile"].groupby(["target", *FORECAST])["value"]
    rival = baseline.groupby(FORECAST)["value"].agg(list).reset_index(name="baseline_quantiles")
    return own.agg(list).reset_index(name="quantiles").merge(rival)


def update_scores(warehouse: Warehouse) -> int:
    """Score the forecasts whose truth has changed, in one transaction, and return their number.

    The truth is what was known on the newest published date, so a replay of an older one rolls nothing back.
    """
    with warehouse.writing() as connection:
        newest = newest_as_of(connection, PRODUCT)
        if newest is None:
            return 0
        fact = score_rows.c.target, score_rows.c.location, score_rows.c.target_end_date
        truth = value_known_by(REQUIRED, *fact, end_of_day(newest).to_pydatetime())
        is_outdated = score_rows.c.observed.is_distinct_from(truth)
        rows = read_frame(connection, sa.select(score_rows, truth.label("truth")).where(is_outdated))
        if len(rows):
            connection.execute(score_rows.delete().where(is_outdated))
            insert_frame(connection, score_rows, scored(rows))
    log.info("Scored %d forecasts against new or revised values", len(rows))
    return len(rows)


def scored(rows: pd.DataFrame) -> pd.DataFrame:
    """A forecast whose truth was retracted loses its scores."""
    own, baseline = (
        pd.DataFrame(
            interval_scores(pd.DataFrame(list(rows[name]), columns=LEVELS), rows["truth"].to_numpy())
        )
        for name in ("quantiles", "baseline_quantiles")
    )
    scores = own[["median", *SCORES]].astype(float).assign(baseline_wis=baseline["wis"])
    return rows.assign(observed=rows["truth"], **scores.where(rows["truth"].notna(), axis="index"))
