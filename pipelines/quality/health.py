"""Freshness, gaps and jumps of each series, judged from the data known at a cutoff."""

import logging

import pandas as pd
import sqlalchemy as sa

from models.known import EVERYWHERE, SERIES_KEY
from pipelines.clock import RunTime
from pipelines.home import Home
from pipelines.sources import sources_of
from pipelines.stores import store_of
from pipelines.stores.series import JUMP
from pipelines.warehouse.database import insert_frame
from pipelines.warehouse.schema import health_checks, loads

log = logging.getLogger(__name__)

MOST_LOGGED = 5


def freshness(home: Home, connection: sa.Connection, source: str, time: RunTime) -> pd.DataFrame:
    """Return `location, variable, latest_date, is_stale` for each series."""
    series = store_of(source).latest_dates(connection, source, time.cutoff)
    age = (pd.Timestamp(time.as_of) - series["latest_date"]).dt.days
    return series.assign(is_stale=age > (home.settings.stale_after_days(source) or float("inf")))


def failures(connection: sa.Connection, source: str, run_id: str) -> list[str]:
    query = sa.select(loads.c.message).where(
        loads.c.source == source, loads.c.run_id == run_id, loads.c.status.in_(["failed", "rejected"])
    )
    return sorted(set(connection.scalars(query)))


def failure_notes(connection: sa.Connection, product: str, run_id: str) -> list[str]:
    failed = [source for source in sources_of(product) if failures(connection, source, run_id)]
    return [f"Loading {source} failed in this run." for source in failed]


def assess(home: Home, connection: sa.Connection, source: str, time: RunTime) -> pd.DataFrame:
    """Return a row of `source_health` for each series of the source."""
    counted = ["gaps", "jumps", "quarantined"]
    flaws = store_of(source).flaws(connection, source, time).reindex(columns=[*SERIES_KEY, *counted])
    series = freshness(home, connection, source, time).merge(flaws, on=SERIES_KEY, how="left")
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


def record_health(home: Home, product: str, time: RunTime, run_id: str) -> None:
    """Publish this date's `source_health` for the product's sources, unless it is already just the same."""
    with home.warehouse.reading() as connection:
        rows = [
            row for source in sources_of(product) for row in findings(home, connection, source, time, run_id)
        ]
    stamps = {"as_of": time.as_of, "product": product, "run_id": run_id, "simulated": home.settings.simulated}
    compared = [column for column in health_checks.c if column.name not in stamps]
    own_rows = (health_checks.c.as_of == time.as_of) & (health_checks.c.product == product)
    with home.warehouse.writing() as connection:
        earlier = {tuple(row) for row in connection.execute(sa.select(*compared).where(own_rows))}
        if earlier != {tuple(row[column.name] for column in compared) for row in rows}:
            connection.execute(health_checks.delete().where(own_rows))
            insert_frame(connection, health_checks, pd.DataFrame(rows).assign(**stamps))
