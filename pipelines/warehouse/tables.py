"""The rows of table sources. A load is kept whole, and what it changed is kept apart, to be read by date."""

import datetime as dt
import io
from collections.abc import Collection
from itertools import groupby
from typing import cast

import pandas as pd
import sqlalchemy as sa

from pipelines.sources import load_source
from pipelines.sources.base import TableSource
from pipelines.warehouse.records import VERSION_ORDER
from pipelines.warehouse.schema import load_contents, loads, table_parts

Days = Collection[dt.date] | None


def definition(source: str) -> TableSource:
    return cast(TableSource, load_source(source))


def as_parquet(rows: pd.DataFrame) -> bytes:
    return rows.to_parquet(index=False, compression="zstd")


def parts(source: str, cutoff: dt.datetime | None = None, days: Days = None) -> sa.Select:
    """`days` narrows only a `daily` source."""
    query = sa.select(table_parts).join(loads).where(loads.c.source == source)
    if days is not None and definition(source).daily:
        query = query.where(table_parts.c.first_date.in_(days))
    return query if cutoff is None else query.where(table_parts.c.known_from <= cutoff)


def load_ids(connection: sa.Connection, query: sa.Select) -> set[int]:
    return set(connection.scalars(query.with_only_columns(table_parts.c.load_id).distinct()))


def stacked(source: str, frames: list[pd.DataFrame]) -> pd.DataFrame:
    if frames:
        return pd.concat(frames, ignore_index=True)
    own = {"date": "datetime64[us]", "known_at": "datetime64[us]", "load_id": "int64"}
    return pd.DataFrame(
        {name: pd.Series(dtype=kind) for name, kind in (definition(source).columns | own).items()}
    )


def unpacked(part: sa.Row) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(part.parquet)).assign(load_id=part.load_id)


def read_versions(connection: sa.Connection, source: str, query: sa.Select) -> pd.DataFrame:
    return stacked(source, [unpacked(part) for part in connection.execute(query)])


def read_current(
    connection: sa.Connection, source: str, cutoff: dt.datetime, days: Days = None
) -> pd.DataFrame:
    """Return each record's newest version by the cutoff."""
    kind, current = definition(source), []
    found = connection.execute(parts(source, cutoff, days).order_by(*table_parts.c["first_date", "load_id"]))
    for _, rivals in groupby(found, lambda part: kind.daily and part.first_date):
        rows = stacked(source, [unpacked(part) for part in rivals])
        rows = rows[rows["known_at"] <= cutoff]
        if rows["load_id"].nunique() > 1:
            rows = rows.sort_values(VERSION_ORDER).drop_duplicates(kind.key, keep="last")
        current.append(rows)
    return stacked(source, current)


def latest_date(connection: sa.Connection, source: str, cutoff: dt.datetime) -> dt.date | None:
    known = parts(source, cutoff)
    last_start = connection.scalar(known.with_only_columns(sa.func.max(table_parts.c.first_date)))
    if last_start is None:
        return None
    rows = read_versions(connection, source, known.where(table_parts.c.last_date >= last_start))
    return rows["date"][rows["known_at"] <= cutoff].max().date()


def compared(stored: pd.DataFrame, rows: pd.DataFrame, key: tuple[str, ...]) -> pd.Series:
    """Return `new`, `revised` or `repeated` for each row, against the version that stood before it."""
    if stored.empty:
        return pd.Series("new", rows.index)
    both = pd.concat([stored, rows], ignore_index=True).sort_values(VERSION_ORDER)
    contents = both.columns.difference([*VERSION_ORDER, "date"]).tolist()
    version = both.groupby(contents, dropna=False, sort=False).ngroup()
    before = version.groupby([both[name] for name in key], sort=False).shift()
    verdicts = pd.Series("revised", both.index).mask(before.isna(), "new").mask(before == version, "repeated")
    return verdicts.sort_index().iloc[len(stored) :].set_axis(rows.index)


def add_changes(connection: sa.Connection, source: str, load_id: int, rows: pd.DataFrame) -> pd.Series:
    """Store the rows that say something new, and return each row's verdict."""
    kind, days = definition(source), [day.date() for day in rows["date"].unique()]
    stored = read_versions(connection, source, parts(source, days=days))
    verdicts = compared(stored, rows.assign(load_id=load_id), kind.key)
    changed = rows[verdicts != "repeated"]
    for _, part in changed.groupby("date" if kind.daily else lambda _: 0):
        dates = {"first_date": part["date"].min().date(), "last_date": part["date"].max().date()}
        own = {"load_id": load_id, "known_from": part["known_at"].min(), "parquet": as_parquet(part)}
        connection.execute(table_parts.insert().values(dates | own))
    return verdicts


def restate_after(connection: sa.Connection, cause: sa.Row) -> None:
    """Later loads kept only their differences from a past that the cause has now changed."""
    follows = sa.tuple_(loads.c.known_through, loads.c.id) > (cause.known_from, cause.id)
    query = sa.select(loads.c.id).filter_by(source=cause.source, status="stored")
    query = query.where(follows, loads.c.id != cause.id).order_by(loads.c.known_through, loads.c.id)
    if definition(cause.source).daily:
        query = query.where(loads.c.first_date <= cause.last_date, loads.c.last_date >= cause.first_date)
    later = connection.scalars(query).all()
    connection.execute(table_parts.delete().where(table_parts.c.load_id.in_(later)))
    for load_id in later:
        whole = connection.execute(sa.select(load_contents).filter_by(load_id=load_id)).one()
        add_changes(connection, cause.source, load_id, unpacked(whole).drop(columns="load_id"))


def withdraw(connection: sa.Connection, load: sa.Row) -> None:
    if connection.execute(table_parts.delete().filter_by(load_id=load.id)).rowcount:
        restate_after(connection, load)
