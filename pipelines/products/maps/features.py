"""Each report's features: from the last sound map and extent published before it arrived."""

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

NO_EDITION = 0


def spots_of(reports: pd.DataFrame) -> pd.Series:
    where = reports[["report_id", "disease", "longitude", "latitude"]].itertuples(index=False, name=None)
    return pd.Series([digest_of(repr(each)) for each in where], reports.index, "str")


def with_features(home: Home, time: RunTime, reports: pd.DataFrame) -> pd.DataFrame:
    """Take located reports with their `spot`. Adds `FEATURES`, `after_map` and `seen_on`, a run's date.

    Features are stored under their edition, so a backfill or a retraction has them worked out again.
    """
    with home.warehouse.reading() as connection:
        stored = read_frame(connection, sa.select(schema.report_features))
        reports = with_editions(connection, reports)
    reports = reports.assign(spot=reports["spot"] + ":" + reports["edition"].astype("str"))
    new = reports[(reports["problem"] == "") & ~reports["spot"].isin(stored["spot"])]
    if len(new):
        borders = home_borders(home)
        found = pd.concat([worked_out(home, own, borders) for _, own in new.groupby(["disease", "edition"])])
        found = found.assign(spot=new["spot"], seen_on=time.as_of)
        with home.warehouse.writing() as connection:
            taken = set(connection.scalars(sa.select(schema.report_features.c.spot)))
            insert_frame(connection, schema.report_features, found[~found["spot"].isin(taken)])
            stored = read_frame(connection, sa.select(schema.report_features))
    return reports.join(stored.set_index("spot"), on="spot").drop(columns="edition")


def with_editions(connection: sa.Connection, reports: pd.DataFrame) -> pd.DataFrame:
    """An edition whose cutoff came before a report cannot have been fitted on it."""
    edition, after_map = np.full(len(reports), NO_EDITION), np.zeros(len(reports), bool)
    arrivals, positions = reports["arrived_at"].to_numpy(), reports.groupby("disease").indices
    for published in sound_editions(connection):
        if (own := positions.get(published.disease)) is not None:
            later = own[arrivals[own] > np.datetime64(published.cutoff)]
            edition[later], after_map[later] = published.edition_id, published.geotiff is not None
    return reports.assign(edition=edition, after_map=after_map)


def sound_editions(connection: sa.Connection) -> list[sa.Row]:
    """Return each disease's editions, oldest first, but for those that rest on a retracted load."""
    maps, editions, rows = schema.map_rows.c, schema.editions.c, schema.occurrence_rows.c
    retracted = sa.select(schema.loads.c.id).filter_by(status="retracted")
    withdrawn = sa.select(rows.disease, rows.edition_id, rows.ended_by).distinct()
    spans = connection.execute(withdrawn.where(rows.load_id.in_(retracted), rows.status == "accepted")).all()
    inputs = schema.edition_loads.c
    misreviewed = sa.select(inputs.edition_id).where(
        inputs.load_id.in_(retracted.filter_by(source="reviews"))
    )
    query = (
        sa.select(maps.edition_id, maps.disease, maps.cutoff, maps.geotiff)
        .join_from(schema.map_rows, schema.editions)
        .where(maps.edition_id.not_in(misreviewed))
        .order_by(editions.as_of, editions.shown, editions.id)
    )
    return [
        published
        for published in connection.execute(query)
        if not any(
            disease == published.disease and first <= published.edition_id < (ended_by or np.inf)
            for disease, first, ended_by in spans
        )
    ]


def worked_out(home: Home, reports: pd.DataFrame, borders: Borders) -> pd.DataFrame:
    """For reports of one disease that follow one edition."""
    disease, edition = reports["disease"].iloc[0], int(reports["edition"].iloc[0])
    if edition == NO_EDITION:
        return pd.DataFrame(np.nan, reports.index, FEATURES)
    query = sa.select(schema.map_rows).filter_by(edition_id=edition, disease=disease)
    with home.warehouse.reading() as connection:
        return from_edition(home, connection, connection.execute(query).one(), reports, borders)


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
