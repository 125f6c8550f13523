"""Adding and retracting loads, in any order, so that each date keeps what was known then."""

import io
from typing import Any

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from models.known import known_by
from pipelines.sources import load_series
from pipelines.warehouse import tables
from pipelines.warehouse.database import insert_frame
from pipelines.warehouse.facts import changes, read_releases
from pipelines.warehouse.schema import feed_progress, load_contents, loads, observations, quarantine


def last_load_id(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(loads.c.id))) or 0


def add_load(connection: sa.Connection, **columns: Any) -> int:
    """Numbers have no gaps, so one look at the journal tells whether the warehouse is behind it."""
    load_id = last_load_id(connection) + 1
    connection.execute(loads.insert().values(id=load_id, **columns))
    return load_id


def get_load(connection: sa.Connection, load_id: int) -> sa.Row:
    load = connection.execute(sa.select(loads).where(loads.c.id == load_id)).one_or_none()
    if load is None:
        raise TocsinError(f"There is no load {load_id}. `tocsin export loads` lists them.")
    return load


def on_stored_scale(source: str, rows: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """Let the source fit its rows to what was known when they were."""
    reconcile = load_series(source).reconcile
    if reconcile is None or rows.empty:
        return rows
    return reconcile(rows, known_by(stored, rows["known_at"].max()))


def statements(rows: pd.DataFrame, load: sa.Row) -> pd.DataFrame:
    """A value with an estimated release still stood when the file's last one came out."""
    rows = rows[rows["problem"] == ""].assign(source=load.source, load_id=load.id)
    estimated = rows[rows["known_at_estimated"]]
    restated = estimated.assign(known_at=estimated["known_at"].max())
    return pd.concat([rows, restated[restated["known_at"] > estimated["known_at"]]], ignore_index=True)


def share_series(load: sa.Row, other: sa.Row) -> bool:
    return bool(set(load.variables or ()) & set(other.variables or ())) and bool(
        set(load.locations) & set(other.locations)
    )


def store_contents(
    connection: sa.Connection, load_id: int, rows: pd.DataFrame, scaled: pd.DataFrame, stored: pd.DataFrame
) -> pd.DataFrame:
    """Store a load's checked rows, and return the changes that they make, once `scaled`, to `stored`."""
    describe = loads.update().where(loads.c.id == load_id)
    connection.execute(
        describe.values(
            known_from=rows["known_at"].min(),
            known_through=rows["known_at"].max(),
            variables=sorted(rows["variable"].unique()),
            locations=sorted(rows["location"].unique()),
            first_date=rows["date"].min().date(),
            last_date=rows["date"].max().date(),
        )
    )
    connection.execute(load_contents.insert().values(load_id=load_id, parquet=tables.as_parquet(rows)))
    load = get_load(connection, load_id)
    changed = changes(stored, statements(scaled, load))
    insert_frame(connection, observations, changed)
    if len(changed):
        restate_later_loads(connection, load, changed["known_at"].min())
    return changed


def retract(connection: sa.Connection, load_id: int) -> sa.Row:
    load = get_load(connection, load_id)
    if load.status != "stored":
        raise TocsinError(f"Load {load_id} ({load.name}) is {load.status}, so it has nothing to retract.")
    for each in with_releases(connection, load):
        withdraw(connection, each.id)
        mark_retracted(connection, each, after=last_load_id(connection))
    return load


def with_releases(connection: sa.Connection, load: sa.Row) -> list[sa.Row]:
    releases = sa.select(loads).filter_by(released_from=load.id, status="stored")
    return [*connection.execute(releases), load]


def mark_retracted(connection: sa.Connection, load: sa.Row, after: int) -> None:
    connection.execute(loads.update().filter_by(id=load.id).values(status="retracted", retracted_after=after))
    connection.execute(quarantine.update().filter_by(released_by=load.id).values(released_by=None))
    changed = loads.c.id.in_([load.id, load.released_from])
    connection.execute(loads.update().where(changed).values(in_journal=False))
    connection.execute(feed_progress.delete().filter_by(feed=load.feed))  # Its history is fetched anew.


def withdraw(connection: sa.Connection, load_id: int) -> None:
    load = get_load(connection, load_id)
    own_rows = (observations.c.source == load.source) & (observations.c.load_id == load_id)
    earliest = connection.scalar(sa.select(sa.func.min(observations.c.known_at)).where(own_rows))
    connection.execute(observations.delete().where(own_rows))
    connection.execute(loads.update().where(loads.c.id == load_id).values(status="retracted"))
    if earliest is not None:
        restate_later_loads(connection, load, earliest)
    tables.withdraw(connection, load)


def restate_later_loads(connection: sa.Connection, cause: sa.Row, changed_at: pd.Timestamp) -> None:
    """Later loads stored only their differences from a past that has now changed."""
    query = sa.select(loads).where(
        loads.c.source == cause.source,
        loads.c.status == "stored",
        loads.c.id != cause.id,
        loads.c.known_through >= changed_at,
        loads.c.last_date >= cause.first_date,
    )
    candidates = connection.execute(query.order_by(loads.c.known_through, loads.c.id))
    later = [load for load in candidates if share_series(load, cause)]
    if not later:
        return
    connection.execute(observations.delete().where(observations.c.load_id.in_([load.id for load in later])))
    stored = read_releases(connection, cause.source, variables={v for load in later for v in load.variables})
    stated: list[pd.DataFrame] = []
    for load in later:
        parquet = connection.execute(
            sa.select(load_contents.c.parquet).where(load_contents.c.load_id == load.id)
        ).scalar_one()
        rows = pd.read_parquet(io.BytesIO(parquet))
        try:
            rows = on_stored_scale(load.source, rows, pd.concat([stored, *stated], ignore_index=True))
        except TocsinError as error:
            raise TocsinError(
                f"Load {load.id} ({load.name}) would no longer fit; retract it first. {error}"
            ) from error
        stated.append(statements(rows, load))
    insert_frame(connection, observations, changes(stored, pd.concat(stated, ignore_index=True)))
