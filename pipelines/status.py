"""The state of a home now: sources, runs, results, champions and quarantine."""

from typing import Any

import sqlalchemy as sa

from pipelines.clock import RunTime
from pipelines.home import Home
from pipelines.launch.environment import airflow_database, has_airflow_database
from pipelines.quality.health import freshness
from pipelines.registry import Registry
from pipelines.sources import SOURCES
from pipelines.upkeep import champions
from pipelines.warehouse.schema import IS_HELD, editions, loads, quarantine, stale_products

LATEST, RUNS_OF_EACH_DAG = 5, 2
Records = list[dict[str, Any]]


def read_status(home: Home) -> dict[str, Any]:
    with home.warehouse.reading() as connection:
        return {
            "home": str(home.path),
            "simulated": home.settings.simulated,
            "sources": [source_status(home, connection, source) for source in SOURCES],
            "loads": records(connection, latest_loads()),
            "quarantine": records(connection, quarantine_reasons()),
            "runs": last_runs(home),
            "published": records(connection, current_editions()),
            "champions": champions.listed(Registry(home)),
        }


def records(connection: sa.Connection, query: sa.Select | sa.TextClause) -> Records:
    return [dict(row) for row in connection.execute(query).mappings()]


def source_status(home: Home, connection: sa.Connection, source: str) -> dict[str, Any]:
    series = freshness(home, connection, source, RunTime.freeze(None))
    stale = int(series["is_stale"].sum())
    state = (
        "empty" if series.empty else "stale" if stale == len(series) else "partly stale" if stale else "fresh"
    )
    return {
        "source": source,
        "status": state,
        "latest_date": None if series.empty else series["latest_date"].max().date(),
        "series": len(series),
        "stale_series": stale,
    }


def latest_loads() -> sa.Select:
    columns = loads.c["id", "source", "name", "status", "message"]
    return sa.select(*columns).order_by(loads.c.id.desc()).limit(LATEST)


def quarantine_reasons() -> sa.Select:
    return (
        sa.select(
            loads.c.source, sa.func.count().label("values"), sa.func.min(quarantine.c.reason).label("example")
        )
        .join_from(quarantine, loads)
        .where(loads.c.status == "stored", IS_HELD)
        .group_by(loads.c.source)
    )


def current_editions() -> sa.Select:
    other = editions.alias()
    newest = sa.select(sa.func.max(other.c.as_of)).where(other.c.product == editions.c.product)
    return (
        sa.select(
            *editions.c["product", "as_of", "method", "model_version", "notes"],
            stale_products.c.reason.label("stale"),
        )
        .outerjoin(stale_products, stale_products.c.product == editions.c.product)
        .where(editions.c.shown, editions.c.as_of == newest.scalar_subquery())
    )


def last_runs(home: Home) -> Records:
    """Read straight from Airflow's database, which needs neither a server nor Airflow's slow import."""
    if not has_airflow_database(home):
        return []
    query = sa.text(
        """SELECT dag_id AS dag, run_id, state
        FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY dag_id ORDER BY id DESC) AS age FROM dag_run) AS runs
        WHERE age <= :latest ORDER BY id DESC"""
    )
    with sa.create_engine(airflow_database(home), poolclass=sa.NullPool).connect() as connection:
        has_runs = sa.inspect(connection).has_table("dag_run")
        return records(connection, query.bindparams(latest=RUNS_OF_EACH_DAG)) if has_runs else []
