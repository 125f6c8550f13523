"""Listing what the checks held back, and letting in what an operator vouches for."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.ingest import archived_rows, flagged, store
from pipelines.journal import changing_loads
from pipelines.quality.cells import is_among, read_cells
from pipelines.sources import load_source
from pipelines.sources.base import SeriesSource
from pipelines.stores.base import Arrival
from pipelines.warehouse.database import in_batches, read_frame
from pipelines.warehouse.loads import get_load
from pipelines.warehouse.schema import IS_HELD, loads, quarantine


def held_cells(
    connection: sa.Connection, source: str | None = None, load_id: int | None = None
) -> pd.DataFrame:
    """Those of the loads that stand, oldest first."""
    columns = quarantine.c["load_id", "line", "location", "variable", "date", "value", "reason"]
    query = sa.select(quarantine.c.id, loads.c.source, *columns).join_from(quarantine, loads)
    query = query.where(loads.c.status == "stored", IS_HELD).order_by(quarantine.c.id)
    if source is not None:
        load_source(source)
        query = query.where(loads.c.source == source)
    return read_frame(connection, query if load_id is None else query.where(loads.c.id == load_id))


def release(home: Home, ids: Collection[int], load_id: int | None = None) -> list[int]:
    """Store these rows, or all of a load's, as known when their file was. Returns the new loads."""
    with changing_loads(home) as connection:
        cells = held_cells(connection, load_id=load_id)
        if load_id is not None and cells.empty:
            raise TocsinError(f"Load {load_id} has nothing in quarantine.")
        if unknown := set(ids) - set(cells["id"]):
            raise TocsinError(f"No row {min(unknown)} is in quarantine. `tocsin quarantine list` shows them.")
        chosen = (cells[cells["id"].isin(ids)] if ids else cells).groupby("load_id")
        return [release_from(home, connection, get_load(connection, int(n)), own) for n, own in chosen]


def release_from(home: Home, connection: sa.Connection, load: sa.Row, cells: pd.DataFrame) -> int:
    source = load_source(load.source)
    if isinstance(source, SeriesSource) and source.reconcile:
        raise TocsinError(f"Values of {load.source} are scaled by their whole file. Import a mended one.")
    arrival = replace(Arrival.of(load), released_from=load.id, run_id=None)
    rows = archived_rows(home, arrival)
    rows = flagged(rows[is_among(rows, arrival, cells)], arrival)
    refuse_if_any_bad(load, rows.assign(reason=rows["problem"]).query("reason != ''"))
    load_id = store(home, connection, arrival, rows)
    refuse_if_any_bad(load, read_cells(connection, load_id=load_id))
    for ids in in_batches(cells["id"].tolist()):
        connection.execute(quarantine.update().where(quarantine.c.id.in_(ids)).values(released_by=load_id))
    connection.execute(loads.update().filter_by(id=load.id).values(in_journal=False))
    return load_id


def refuse_if_any_bad(load: sa.Row, bad: pd.DataFrame) -> None:
    """A release waives the suite, but cannot make a row readable."""
    if len(bad):
        raise TocsinError(
            f"Nothing was released. Line {bad['line'].iloc[0]} of {load.name} cannot be stored: "
            f"{bad['reason'].iloc[0]}. Import a mended file instead."
        )
