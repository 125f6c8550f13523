"""The `Store` of records, such as articles and labels."""

import datetime as dt
import json
from typing import Any, cast

import pandas as pd
import sqlalchemy as sa

from models.known import EVERYWHERE
from pipelines.clock import RunTime
from pipelines.digests import digest_of
from pipelines.quality.rows import refuse_if_mostly_bad, with_problem
from pipelines.sources import load_source
from pipelines.sources.base import RecordSource
from pipelines.stores.base import Arrival, Batch, Stored
from pipelines.warehouse.database import in_batches, insert_frame, read_frame
from pipelines.warehouse.records import changes, read_contents, read_versions, statements, statements_with
from pipelines.warehouse.schema import IS_HELD, loads, quarantine, record_contents, records

NOUN = "records"
# The far side of the date line is already in tomorrow.
LONGEST_LEAD = pd.Timedelta(days=1)
# Each feed names its loads after where they come from, and is judged by itself.
ORIGIN = sa.case((loads.c.feed.is_(None), "imported files"), else_=loads.c.name).label("variable")


def definition(source: str) -> RecordSource:
    return cast(RecordSource, load_source(source))


def checked_columns(source: str) -> list[str]:
    return list(definition(source).checked)


def flag(rows: pd.DataFrame, arrival: Arrival) -> pd.DataFrame:
    rows = with_problem(rows, rows["date"] > arrival.arrived_at + LONGEST_LEAD, "Its date is in the future")
    return rows.assign(variable=rows["id"].str[:200], value=float("nan"))


def add(connection: sa.Connection, arrival: Arrival, batch: Batch, rows: pd.DataFrame) -> Stored:
    if reconcile := definition(arrival.source).reconcile:
        rows = reconcile(connection, arrival.name, rows)
    if (screen := definition(arrival.source).screen) and not batch.is_repeat:
        rows = screen(connection, rows)
    refuse_if_mostly_bad(rows, batch.max_bad_share, NOUN)
    refused, rows = rows[rows["problem"] != ""], rows[rows["problem"] == ""]
    caveats = rows["caveat"].mask(rows.duplicated("key", keep="last"), "replaced by a later line")
    rows = rows.drop_duplicates("key", keep="last").assign(source=arrival.source, load_id=batch.load_id)
    rows["digest"] = [digest_of(json.dumps(content, sort_keys=True)) for content in rows["content"]]
    stored = statements_with(connection, arrival.source, "key", rows["key"])
    rows["known_at"] = known_at(rows, stored, arrival)

    add_contents(connection, dict(zip(rows["digest"], rows["content"], strict=True)))
    insert_frame(connection, records, rows)
    describe_load(connection, batch.load_id, rows)
    changed = changes(pd.concat([stored, rows[records.c.keys()]])).query("load_id == @batch.load_id")
    edited = int(changed["is_edit"].sum())
    return Stored(
        f"{len(changed) - edited:,} new records, {edited:,} revised",
        [f"{count:,} {caveat}" for caveat, count in caveats.value_counts().items() if caveat],
        refused,
    )


def known_at(rows: pd.DataFrame, stored: pd.DataFrame, arrival: Arrival) -> pd.Series:
    """An edit usually keeps the date of the first version, on which it was not known."""
    rivals = stored.merge(rows[["key", "digest"]], on="key").query("digest_x != digest_y")
    last_other = rivals.groupby("key")["known_at"].max().reindex(rows["key"]).set_axis(rows.index)
    is_backdated = rows["known_at"] <= last_other
    return arrival.known_at(rows["released"].mask(is_backdated))


def add_contents(connection: sa.Connection, contents: dict[str, Any]) -> None:
    for digests in in_batches(contents):
        query = sa.select(record_contents.c.digest).where(record_contents.c.digest.in_(digests))
        if new := set(digests) - set(connection.scalars(query)):
            rows = [{"digest": digest, "content": contents[digest]} for digest in new]
            connection.execute(record_contents.insert(), rows)


def describe_load(connection: sa.Connection, load_id: int, rows: pd.DataFrame) -> None:
    dates = rows["date"].fillna(rows["known_at"])
    connection.execute(
        loads.update()
        .filter_by(id=load_id)
        .values(
            known_from=rows["known_at"].min(),
            known_through=rows["known_at"].max(),
            first_date=dates.min().date(),
            last_date=dates.max().date(),
        )
    )


def latest_dates(connection: sa.Connection, source: str, cutoff: dt.datetime) -> pd.DataFrame:
    """An undated record is as old as its first statement, so sending it again freshens nothing."""
    query = statements(source).with_only_columns(ORIGIN, *records.c["key", "date", "known_at"])
    stated = read_frame(connection, query.where(records.c.known_at <= cutoff))
    dates = stated["date"].fillna(stated.groupby("key")["known_at"].transform("min").dt.normalize())
    latest = dates.groupby(stated["variable"]).max()
    return latest.reset_index(name="latest_date").assign(location=EVERYWHERE)


def flaws(connection: sa.Connection, source: str, time: RunTime) -> pd.DataFrame:
    bad = (
        sa.select(ORIGIN, quarantine.c.variable.label("id"), quarantine.c.reason)
        .join_from(quarantine, loads)
        .where(loads.c.source == source, loads.c.status == "stored", loads.c.known_from <= time.cutoff)
    )
    counts = read_frame(connection, bad.where(IS_HELD)).drop_duplicates().groupby("variable").size()
    return counts.reset_index(name="quarantined").assign(location=EVERYWHERE)


def export(connection: sa.Connection, source: str) -> pd.DataFrame:
    versions = read_versions(connection, source).reset_index(drop=True)
    contents = pd.DataFrame(read_contents(connection, versions["digest"]), columns=definition(source).fields)
    return pd.concat([versions["id"], contents, versions[["key", "known_at", "load_id"]]], axis=1)
