"""Observations with two times: the date they are about, and when they became known."""

import datetime as dt
from collections.abc import Collection

import pandas as pd
import sqlalchemy as sa

from models.known import FACT_KEY
from pipelines.warehouse.database import read_frame
from pipelines.warehouse.schema import loads, observations

RELEASE_ORDER = [*FACT_KEY, "known_at", "load_id"]


def read_releases(
    connection: sa.Connection,
    source: str,
    cutoff: dt.datetime | None = None,
    variables: Collection[str] | None = None,
    since: dt.date | None = None,
) -> pd.DataFrame:
    """Return every release of each fact up to the cutoff, oldest first, ready for `known_by`."""
    query = sa.select(observations).where(observations.c.source == source)
    if cutoff is not None:
        query = query.where(observations.c.known_at <= cutoff)
    if variables is not None:
        query = query.where(observations.c.variable.in_(variables))
    if since is not None:
        query = query.where(observations.c.date >= since)
    return read_frame(connection, query).sort_values(RELEASE_ORDER, ignore_index=True)


def value_known_by(
    source: str, variable: sa.Column, location: sa.Column, date: sa.Column, cutoff: dt.datetime
) -> sa.ScalarSelect:
    """`known_by` for one fact, as a subquery that another table's columns name. Null if there is none."""
    fact = observations.c
    return (
        sa.select(fact.value)
        .where(fact.source == source, fact.variable == variable, fact.location == location, fact.date == date)
        .where(fact.known_at <= cutoff)
        .order_by(fact.known_at.desc(), fact.load_id.desc())
        .limit(1)
        .correlate(variable.table)
        .scalar_subquery()
    )


def latest_dates(connection: sa.Connection, source: str, cutoff: dt.datetime) -> pd.DataFrame:
    """Return `location, variable, latest_date` for each series known by the cutoff."""
    series = [observations.c.location, observations.c.variable]
    query = (
        sa.select(*series, sa.func.max(observations.c.date).label("latest_date"))
        .where(observations.c.source == source, observations.c.known_at <= cutoff)
        .group_by(*reversed(series))
    )
    return read_frame(connection, query)


def stored_series(connection: sa.Connection, source: str, before: dt.datetime) -> pd.MultiIndex:
    """The series that had arrived before a time, or have a stated release before it."""
    is_dated = ~observations.c.known_at_estimated & (observations.c.known_at < before)
    query = (
        sa.select(observations.c.location, observations.c.variable)
        .join(loads)
        .where(observations.c.source == source, is_dated | (loads.c.arrived_at < before))
    )
    return pd.MultiIndex.from_frame(read_frame(connection, query.distinct()))


def changes(stored: pd.DataFrame, stated: pd.DataFrame) -> pd.DataFrame:
    """Return the stated rows that say something new, with `is_revision` for those that replace a value."""
    parts = [stored.assign(is_stated=False), stated.assign(is_stated=True)]
    history = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    history = history.sort_values(RELEASE_ORDER)
    before = history.groupby(FACT_KEY, sort=False)["value"].shift()
    history["is_revision"] = before.notna()
    return history[history["is_stated"] & (history["value"] != before)]
