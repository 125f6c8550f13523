"""Freshness, gaps and jumps of each series, judged from the data known at a cutoff."""

import datetime as dt
import logging

import pandas as pd
import sqlalchemy as sa

from models.known import EVERYWHERE, SERIES_KEY, known_by
from pipelines.clock import RunTime
from pipelines.home import Home
from pipelines.sources import SOURCES
from pipelines.warehouse.database import insert_frame, read_frame
from pipelines.warehouse.facts import latest_dates, read_releases
from pipelines.warehouse.schema import health_checks, loads, quarantine

log = logging.getLogger(__name__)

LOOK_BACK = dt.timedelta(weeks=104)
RECENT = dt.timedelta(weeks=26)
JUMP = 5
FEWEST_EARLIER = 13
MOST_LOGGED = 5


def freshness(home: Home, connection: sa.Connection, source: str, time: RunTime) -> pd.DataFrame:
    """Return `location, variable, latest_date, is_stale` for each series."""
    series = latest_dates(connection, source, time.cutoff)
    age = (pd.Timestamp(time.as_of) - series["latest_date"]).dt.days
    return series.assign(is_stale=age > home.settings.stale_after_days(source))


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
        .distinct()
    )
    return read_frame(connection, cells).groupby(SERIES_KEY).size().reset_index(name="quarantined")


def failures(connection: sa.Connection, source: str, run_id: str) -> list[str]:
    query = sa.select(loads.c.message).where(
        loads.c.source == source, loads.c.run_id == run_id, loads.c.status.in_(["failed", "rejected"])
    )
    return sorted(set(connection.scalars(query)))


def assess(home: Home, connection: sa.Connection, source: str, time: RunTime) -> pd.DataFrame:
    """Return a row of `source_health` for each series of the source."""
    series = freshness(home, connection, source, time)
    recent = read_releases(connection, source, time.cutoff, set(series["variable"]), time.as_of - LOOK_BACK)
    for counts in (
        gaps_and_jumps(known_by(recent, time.cutoff), time.as_of),
        quarantine_counts(connection, source, time),
    ):
        series = series.merge(counts, on=SERIES_KEY, how="left")
    counted = ["gaps", "jumps", "quarantined"]
    series[counted] = series[counted].astype(float).fillna(0).astype(int)
    return series.assign(
        source=source,
        status=series["is_stale"].map({True: "stale", False: "fresh"}),
        detail=[describe(row) for _, row in series.iterrows()],
    )


def describe(series: pd.Series) -> str:
    findings = {
        f"nothing after {series['latest_date']:%Y-%m-%d}": series["is_stale"],
        f"{series['gaps']} missing in the last 26 weeks": series["gaps"],
        f"{series['jumps']} over {JUMP} times the earlier peak": series["jumps"],
        f"{series['quarantined']} in quarantine": series["quarantined"],
    }
    return "; ".join(text for text, applies in findings.items() if applies)


def findings(home: Home, connection: sa.Connection, source: str, time: RunTime, run_id: str) -> list[dict]:
    series = assess(home, connection, source, time)
    if len(series):
        log.info("%s: %d series, %d of them stale", source, len(series), series["is_stale"].sum())
    for row in series[series["gaps"] + series["jumps"] > 0].head(MOST_LOGGED).itertuples():
        log.warning("%s, %s in %s: %s", source, row.variable, row.location, row.detail)
    rows = series.assign(latest_date=series["latest_date"].dt.date).to_dict("records")
    if messages := failures(connection, source, run_id):
        failure = {"source": source, "status": "failed", "detail": " ".join(messages), "latest_date": None}
        rows.append(
            failure | {"location": EVERYWHERE, "variable": "", "gaps": 0, "jumps": 0, "quarantined": 0}
        )
    return rows


def record_health(home: Home, time: RunTime, run_id: str) -> None:
    """Publish this date's `source_health`, unless an earlier run found just the same."""
    with home.warehouse.reading() as connection:
        rows = [row for source in SOURCES for row in findings(home, connection, source, time, run_id)]
    compared = [column for column in health_checks.c if column.name not in ("as_of", "run_id", "simulated")]
    same_date = health_checks.c.as_of == time.as_of
    with home.warehouse.writing() as connection:
        earlier = {tuple(row) for row in connection.execute(sa.select(*compared).where(same_date))}
        if earlier != {tuple(row[column.name] for column in compared) for row in rows}:
            connection.execute(health_checks.delete().where(same_date))
            stamps = {"as_of": time.as_of, "run_id": run_id, "simulated": home.settings.simulated}
            insert_frame(connection, health_checks, pd.DataFrame(rows).assign(**stamps))
