"""Working out every stored input again, from the archive alone."""

import logging
from collections import defaultdict
from collections.abc import Collection

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from pipelines import journal
from pipelines.home import Home
from pipelines.ingest import archived_rows, flagged
from pipelines.quality.cells import is_among, read_cells
from pipelines.quality.rows import with_problem
from pipelines.stores import store_of
from pipelines.stores.base import Arrival, Batch
from pipelines.warehouse import schema
from pipelines.warehouse.loads import withdraw
from pipelines.warehouse.schema import loads, quarantine

log = logging.getLogger(__name__)

DERIVED = (schema.observations, schema.records, schema.table_parts, schema.load_contents)
REPORT_EVERY = 500


def rebuild(home: Home, skipped: Collection[int] = ()) -> int:
    """Take the loads and retractions again in their order, in one transaction. Returns how many stand."""
    journal.catch_up(home)
    with home.warehouse.writing() as connection:
        copy_journal(home, connection)
        is_skipped = loads.c.id.in_(skipped) & (loads.c.status == "stored")
        retracted = {"status": "retracted", "retracted_after": loads.c.id, "in_journal": False}
        connection.execute(loads.update().where(is_skipped).values(retracted))
        was_taken = loads.c.status.in_(["stored", "retracted"])
        taken = connection.execute(sa.select(loads).where(was_taken).order_by(loads.c.id)).all()
        # A load must not see those that came after it.
        connection.execute(loads.update().where(was_taken).values(status="waiting"))
        for table in DERIVED:
            connection.execute(table.delete())
        retractions = defaultdict(list)
        for count, load in enumerate(taken, 1):
            if take_again(home, connection, load) and load.status == "retracted":
                retractions[load.retracted_after].append(load.id)
            following = taken[count].id if count < len(taken) else float("inf")
            for after in sorted(after for after in retractions if after < following):
                for load_id in reversed(retractions.pop(after)):
                    withdraw(connection, load_id)
            if count % REPORT_EVERY == 0:
                log.info("Read %s of %s loads", f"{count:,}", f"{len(taken):,}")
    journal.catch_up(home)
    return sum(load.status == "stored" for load in taken)


def copy_journal(home: Home, connection: sa.Connection) -> None:
    arrivals = {
        load.id: load.arrived_at for load in connection.execute(sa.select(loads.c.id, loads.c.arrived_at))
    }
    for load, cells in journal.read_entries(home):
        load_id, load = load["id"], load | {"in_journal": True}
        if arrivals.pop(load_id, load["arrived_at"]) != load["arrived_at"]:
            raise TocsinError(f"The archive is another warehouse's: they differ on load {load_id}.")
        if not connection.execute(loads.update().filter_by(id=load_id).values(load)).rowcount:
            connection.execute(loads.insert().values(load))
        # Rows that are there keep their ids, which an operator may be about to release.
        if cells and cells != journal.quarantined(connection, load_id):
            connection.execute(quarantine.delete().filter_by(load_id=load_id))
            connection.execute(quarantine.insert(), cells)
    for load_id in arrivals:  # The journal has lost these.
        connection.execute(loads.update().filter_by(id=load_id).values(in_journal=False))


def take_again(home: Home, connection: sa.Connection, load: sa.Row) -> bool:
    """Returns False for a retracted load that cannot be read."""
    set_status = loads.update().filter_by(id=load.id)
    try:
        with connection.begin_nested():
            connection.execute(set_status.values(status="stored"))
            arrival = Arrival.of(load)
            if len(rows := passed_rows(home, connection, load.id, arrival)):
                batch = Batch(load.id, max_bad_share=1, is_repeat=True)
                store_of(load.source).add(connection, arrival, batch, rows)
    except TocsinError as error:
        if load.status == "stored":
            raise TocsinError(
                f"Load {load.id} ({load.name}) cannot be read again, so nothing was changed. {error} "
                f"To go on without it, add --skip {load.id}."
            ) from error
        connection.execute(set_status.values(status="retracted"))
        return False
    return True


def passed_rows(home: Home, connection: sa.Connection, load_id: int, arrival: Arrival) -> pd.DataFrame:
    """The gate's verdicts stand as they were."""
    rows = archived_rows(home, arrival)
    if rows.empty:
        return rows
    if arrival.released_from:
        rows = rows[is_among(rows, arrival, read_cells(connection, released_by=load_id))]
    rows = with_problem(rows, is_among(rows, arrival, read_cells(connection, load_id=load_id)), "quarantined")
    return flagged(rows, arrival).query("problem == ''") if len(rows) else rows
