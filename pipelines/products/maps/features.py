"""Each report's features: worked out once, from the last map and extent published before it arrived."""

import numpy as np
import pandas as pd
import sqlalchemy as sa

from models.geography.borders import Borders
from models.validation.features import FEATURES, report_features
from pipelines.clock import RunTime
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.sources.borders import home_borders
from pipelines.sources.rasters import read_map
from pipelines.warehouse import schema
from pipelines.warehouse.database import insert_frame, read_frame
from pipelines.warehouse.editions import carried_in


def spots_of(reports: pd.DataFrame) -> pd.Series:
    where = reports[["report_id", "disease", "longitude", "latitude"]].itertuples(index=False, name=None)
    return pd.Series([digest_of(repr(each)) for each in where], reports.index, "str")


def with_features(home: Home, time: RunTime, reports: pd.DataFrame) -> pd.DataFrame:
    """Take checked reports with their `spot`. Adds `FEATURES`, and `seen_on`: the first run's date."""
    with home.warehouse.reading() as connection:
        stored = read_frame(connection, sa.select(schema.report_features))
    new = reports[(reports["problem"] == "") & ~reports["spot"].isin(stored["spot"])]
    if len(new):
        borders = home_borders(home)
        found = pd.concat([worked_out(home, own, borders) for _, own in new.groupby("disease")])
        found = found.assign(spot=new["spot"], seen_on=time.as_of)
        with home.warehouse.writing() as connection:
            taken = set(connection.scalars(sa.select(schema.report_features.c.spot)))
            insert_frame(connection, schema.report_features, found[~found["spot"].isin(taken)])
            stored = read_frame(connection, sa.select(schema.report_features))
    return reports.join(stored.set_index("spot"), on="spot")


def worked_out(home: Home, reports: pd.DataFrame, borders: Borders) -> pd.DataFrame:
    """For one disease. An edition whose cutoff came before a report cannot have been fitted on it."""
    maps, editions = schema.map_rows.c, schema.editions.c
    query = sa.select(schema.map_rows).join(schema.editions).where(maps.disease == reports["disease"].iloc[0])
    features, left = pd.DataFrame(np.nan, reports.index, FEATURES), reports
    with home.warehouse.reading() as connection:
        newest_first = query.order_by(editions.as_of.desc(), editions.shown.desc(), editions.id.desc())
        for published in connection.execute(newest_first).all():
            is_later = left["arrived_at"] > published.cutoff
            later, left = left[is_later], left[~is_later]
            if len(later):
                features.loc[later.index] = from_edition(home, connection, published, later, borders)
    return features


def from_edition(
    home: Home, connection: sa.Connection, published: sa.Row, reports: pd.DataFrame, borders: Borders
) -> pd.DataFrame:
    classes, earlier = (
        read_frame(connection, carried_in(table, published.edition_id).filter_by(disease=published.disease))
        for table in (schema.risk_rows, schema.occurrence_rows)
    )
    suitability = None
    if published.geotiff:
        grid, bands = read_map(home.archive.get(published.geotiff))
        suitability = grid.sample(bands[0], reports["longitude"], reports["latitude"])
    return report_features(reports, suitability, classes[["country", "unit", "extent"]], earlier, borders)
