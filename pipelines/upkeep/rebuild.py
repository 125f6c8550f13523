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
from pipelines.warehouse.loads import get_load, last_load_id, mark_retracted, with_releases, withdraw
from pipelines.warehouse.schema import loads, quarantine

log = logging.getLogger(__name__)

DERIVED = (schema.observations, schema.records, schema.table_parts, schema.load_contents)
REPORT_EVERY = 500


def rebuild(home: Home, skipped: Collection[int] = ()) -> int:
    """Take the loads and retractions again in their order, in one transaction. Returns how many stand."""
    with home.warehouse.writing() as connection:
        lost = copy_journal(home, connection)
        if missing := lost - set(skipped):
            raise TocsinError(
                f"The archive's journal lacks load {min(missing)}, so nothing was changed. Copy it back "
                f"from a backup. To go on without it, add --skip {min(missing)}."
            )
        for load_id in sorted(set(skipped) - lost):
            if (load := get_load(connection, load_id)).status == "stored":
                for each in with_releases(connection, load):
                    mark_retracted(connection, each, after=each.id)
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
    with home.warehouse.writing() as connection:
        journal.write_tally(home, connection)
    journal.catch_up(home)
    return sum(load.status == "stored" for load in taken)


def copy_journal(home: Home, connection: sa.Connection) -> set[int]:
    """Of an entry and a row, the later stands. Returns the loads that have neither."""
    own, last = {load.id: load for load in connection.execute(sa.select(loads))}, last_load_id(connection)
    entered, outdated = set(), set()
    for load, cells in journal.read_entries(home):
        entered.add(load_id := load["id"])
        if load_id not in own:
            connection.execute(loads.insert().values(load | {"in_journal": True}))
        elif own[load_id].arrived_at != load["arrived_at"]:
            raise TocsinError(f"The archive is another warehouse's: they differ on load {load_id}.")
        elif is_later(load, cells, own[load_id], last):
            connection.execute(loads.update().filter_by(id=load_id).values(load | {"in_journal": True}))
        else:
            if (load["status"], cells) != (own[load_id].status, journal.quarantined(connection, load_id)):
                outdated.add(load_id)
            continue
        # Rows that are there keep their ids, which an operator may be about to release.
        if cells and cells != journal.quarantined(connection, load_id):
            connection.execute(quarantine.delete().filter_by(load_id=load_id))
            connection.execute(quarantine.insert(), cells)
    for load_id in own.keys() - entered | outdated:
        connection.execute(loads.update().filter_by(id=load_id).values(in_journal=False))
    is_undone = quarantine.c.released_by.in_(sa.select(loads.c.id).filter_by(status="retracted"))
    connection.execute(quarantine.update().where(is_undone).values(released_by=None))
    return set(range(last + 1, max(entered, default=0))) - entered


def is_later(entry: journal.Row, cells: list[journal.Row], load: sa.Row, last_load: int) -> bool:
    """Whether the entry tells of a retraction or a release that the warehouse has not seen."""
    is_newly_retracted = entry["status"] == "retracted" and load.status != "retracted"
    return is_newly_retracted or any((cell["released_by"] or 0) > last_load for cell in cells)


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
