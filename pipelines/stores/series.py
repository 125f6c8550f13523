"""The `Store` of dated numbers."""

import datetime as dt

import pandas as pd
import sqlalchemy as sa

from models.known import FACT_KEY, SERIES_KEY, known_by
from pipelines.clock import RunTime
from pipelines.quality import rows as checks
from pipelines.sources import load_series
from pipelines.stores.base import Arrival, Batch, Stored
from pipelines.warehouse import facts as stored_facts
from pipelines.warehouse.database import read_frame
from pipelines.warehouse.facts import read_releases, stored_series
from pipelines.warehouse.loads import on_stored_scale, store_contents
from pipelines.warehouse.schema import IS_HELD, loads, quarantine

NOUN = "values"
LOOK_BACK = dt.timedelta(weeks=104)
RECENT = dt.timedelta(weeks=26)
JUMP = 5
FEWEST_EARLIER = 13

latest_dates = stored_facts.latest_dates


def checked_columns(source: str) -> list[str]:
    return [*SERIES_KEY, "date", "value"]


def flag(rows: pd.DataFrame, arrival: Arrival) -> pd.DataFrame:
    return checks.without_repeats(checks.flag_unfinished(rows, rows["known_at"]))


def estimate_first_releases(rows: pd.DataFrame, arrival: Arrival, stored: pd.MultiIndex) -> pd.DataFrame:
    """The undated history of a new series is taken to have come out after the usual delay."""
    is_new = ~pd.MultiIndex.from_frame(rows[SERIES_KEY]).isin(stored)
    usual = rows["date"] + pd.Timedelta(days=load_series(arrival.source).usual_delay_days)
    estimated = (
        is_new & rows["released"].isna() & (arrival.stated_known_at is None) & (usual < rows["known_at"])
    )
    return rows.assign(known_at=rows["known_at"].mask(estimated, usual), known_at_estimated=estimated)


def add(connection: sa.Connection, arrival: Arrival, batch: Batch, rows: pd.DataFrame) -> Stored:
    rows = estimate_first_releases(
        rows, arrival, stored_series(connection, arrival.source, arrival.batch_start)
    )
    since = rows["date"].min().date() - LOOK_BACK
    stored = read_releases(connection, arrival.source, variables=set(rows["variable"]), since=since)
    scaled = on_stored_scale(arrival.source, rows, stored)
    if not batch.is_repeat:
        checks.refuse_if_unlike_stored(scaled, known_by(stored, arrival.arrived_at))
    changed = store_contents(connection, batch.load_id, rows, scaled, stored)
    revised = int(changed["is_revision"].sum())
    is_estimate = rows["known_at_estimated"].any()
    return Stored(
        f"{len(changed) - revised:,} new values, {revised:,} revised",
        ["release dates estimated" if is_estimate else f"known {rows['known_at'].max():%Y-%m-%d}"],
        scaled[scaled["problem"] != ""],
    )


def flaws(connection: sa.Connection, source: str, time: RunTime) -> pd.DataFrame:
    variables = set(latest_dates(connection, source, time.cutoff)["variable"])
    recent = read_releases(connection, source, time.cutoff, variables, time.as_of - LOOK_BACK)
    found = gaps_and_jumps(known_by(recent, time.cutoff), time.as_of)
    found = found if load_series(source).is_regular else found.assign(gaps=0)
    return found.merge(quarantine_counts(connection, source, time), on=SERIES_KEY, how="outer")


def gaps_and_jumps(facts: pd.DataFrame, as_of: dt.date) -> pd.DataFrame:
    """Count recent missing periods, and recent values far above all before them.

    A jump is reported and kept, because it may be the very outbreak that Tocsin is there to see.
    """
    facts = facts.sort_values([*SERIES_KEY, "date"])
    series = [facts[name] for name in SERIES_KEY]
    step = facts["date"].groupby(series).diff().dt.days
    highest_before = facts["value"].groupby(series).cummax().groupby(series).shift()
    has_history = facts.groupby(SERIES_KEY).cumcount() >= FEWEST_EARLIER
    found = facts[SERIES_KEY].assign(
        gaps=(step // facts["days"] - 1).clip(lower=0),
        jumps=has_history & (highest_before > 0) & (facts["value"] > JUMP * highest_before),
    )
    return found[facts["date"] > pd.Timestamp(as_of - RECENT)].groupby(SERIES_KEY, as_index=False).sum()


def quarantine_counts(connection: sa.Connection, source: str, time: RunTime) -> pd.DataFrame:
    """A source that sends the same bad cell each week has one bad cell."""
    series = [quarantine.c.location, quarantine.c.variable]
    cells = (
        sa.select(*series, quarantine.c.date, quarantine.c.reason)
        .join(loads)
        .where(loads.c.source == source, loads.c.status == "stored", loads.c.known_from <= time.cutoff)
        .where(IS_HELD)
        .distinct()
    )
    return read_frame(connection, cells).groupby(SERIES_KEY).size().reset_index(name="quarantined")


def export(connection: sa.Connection, source: str) -> pd.DataFrame:
    columns = [*FACT_KEY, "days", "value", "known_at", "known_at_estimated", "load_id"]
    return read_releases(connection, source)[columns]
