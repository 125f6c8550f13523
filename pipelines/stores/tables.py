"""The `Store` of tables too long to keep a row at a time, such as vehicle visits."""

import datetime as dt

import pandas as pd
import sqlalchemy as sa

from models.known import EVERYWHERE
from pipelines.clock import RunTime
from pipelines.quality.rows import with_problem
from pipelines.stores.base import Arrival, Batch, Stored
from pipelines.stores.records import LONGEST_LEAD, describe_load
from pipelines.warehouse import tables
from pipelines.warehouse.loads import get_load
from pipelines.warehouse.records import VERSION_ORDER
from pipelines.warehouse.schema import IS_HELD, load_contents, loads, quarantine

NOUN = "rows"
ALWAYS = pd.Timestamp("1950-01-01")
ONLY_FOR_THE_GATE = ["line", "problem", "released", "variable", "value"]


def checked_columns(source: str) -> list[str]:
    return list(tables.definition(source).columns)


def flag(rows: pd.DataFrame, arrival: Arrival) -> pd.DataFrame:
    """A quarantined row is known by its line alone, since logs must name no farm."""
    last_day = rows[list(tables.definition(arrival.source).past)].max(axis=1).astype("datetime64[us]")
    is_future = last_day.dt.normalize() > arrival.arrived_at + LONGEST_LEAD
    rows = with_problem(rows, is_future, "Its date is in the future")
    return rows.assign(variable=arrival.source, value=float("nan"))


def add(connection: sa.Connection, arrival: Arrival, batch: Batch, rows: pd.DataFrame) -> Stored:
    key, given, refused = tables.definition(arrival.source).key, len(rows), rows.head(0)
    rows = rows.drop(columns=ONLY_FOR_THE_GATE).drop_duplicates(key, keep="last")
    is_history = arrival.stated_known_at is None and is_first(connection, arrival.source, arrival.batch_start)
    rows = rows.assign(
        known_at=arrival.known_at(rows["date"].fillna(ALWAYS)) if is_history else rows["known_at"],
        date=rows["date"].fillna(rows["known_at"].dt.normalize()),
    )
    connection.execute(load_contents.insert().values(load_id=batch.load_id, parquet=tables.as_parquet(rows)))
    describe_load(connection, batch.load_id, rows)
    counts = tables.add_changes(connection, arrival.source, batch.load_id, rows).value_counts()
    new, revised = counts.get("new", 0), counts.get("revised", 0)
    if new or revised:
        tables.restate_after(connection, get_load(connection, batch.load_id))
    return Stored(
        f"{new:,} new rows, {revised:,} revised, {given - new - revised:,} repeated",
        ["a first history, known from its own dates"] if is_history else [],
        refused,
    )


def is_first(connection: sa.Connection, source: str, start: dt.datetime) -> bool:
    earlier = sa.select(loads.c.id).filter_by(source=source, status="stored")
    return connection.scalar(earlier.where(loads.c.arrived_at < start).limit(1)) is None


def latest_dates(connection: sa.Connection, source: str, cutoff: dt.datetime) -> pd.DataFrame:
    latest = tables.latest_date(connection, source, cutoff)
    dates = pd.Series([min(latest, cutoff.date())] if latest else [], dtype="datetime64[us]")
    return pd.DataFrame({"location": EVERYWHERE, "variable": source, "latest_date": dates})


def flaws(connection: sa.Connection, source: str, time: RunTime) -> pd.DataFrame:
    """Only the newest load counts, as a feed's overlap sends each bad row many times."""
    known = sa.select(sa.func.max(loads.c.id)).filter_by(source=source, status="stored", released_from=None)
    newest = connection.scalar(known.where(loads.c.known_from <= time.cutoff))
    count = connection.scalar(sa.select(sa.func.count()).where(quarantine.c.load_id == newest, IS_HELD))
    return pd.DataFrame([{"location": EVERYWHERE, "variable": source, "quarantined": count}])


def export(connection: sa.Connection, source: str) -> pd.DataFrame:
    versions = tables.read_versions(connection, source, tables.parts(source))
    versions = versions if "date" in checked_columns(source) else versions.drop(columns="date")
    return versions.sort_values(VERSION_ORDER, ignore_index=True)
