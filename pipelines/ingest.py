"""One file's way into the warehouse: archive, parse, check, store."""

import datetime as dt
import logging
from dataclasses import asdict

import numpy as np
import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from pipelines import clock
from pipelines.home import Home
from pipelines.quality import rows as checks
from pipelines.sources import load_source
from pipelines.sources.base import RawFile, Source, TableSource
from pipelines.stores import store_of
from pipelines.stores.base import Arrival, Batch
from pipelines.warehouse.database import insert_frame
from pipelines.warehouse.loads import add_load, share_series
from pipelines.warehouse.schema import loads, quarantine

log = logging.getLogger(__name__)


def ingest(
    home: Home,
    source: str,
    file: RawFile,
    known_at: dt.date | None = None,
    feed: str | None = None,
    run_id: str | None = None,
    batch_start: dt.datetime | None = None,
    variable: str | None = None,
    with_suite: bool = True,
) -> int:
    """Return the load that holds the file. A bad batch raises TocsinError, and changes no fact.

    Files given one `batch_start` count as one first load, so that a history may be split among them.
    The suite takes seconds, so an answer that someone is waiting on goes without.
    """
    definition = load_source(source)
    arrival = Arrival(source, file.name, home.archive.put(file.body), clock.now(), known_at, feed, run_id)
    with home.warehouse.reading() as connection:
        if earlier := earlier_copy(connection, arrival):
            return earlier
    try:
        rows = check(home, arrival, named(parsed(home, definition, file), variable), with_suite)
        with home.warehouse.writing() as connection:
            return earlier_copy(connection, arrival) or store(
                home, connection, arrival, rows, batch_start or arrival.arrived_at
            )
    except TocsinError as error:
        message = str(error) if file.name in str(error) else f"{file.name}: {error}"
        with home.warehouse.writing() as connection:
            add_load(connection, **asdict(arrival), status="rejected", message=message)
        raise TocsinError(message) from error


def parsed(home: Home, source: Source, file: RawFile) -> pd.DataFrame:
    return source.parse(file, home.settings.farms) if isinstance(source, TableSource) else source.parse(file)


def named(rows: pd.DataFrame, variable: str | None) -> pd.DataFrame:
    if variable is None:
        return rows
    if "variable" not in rows:
        raise TocsinError("it holds no series for --variable to name.")
    if rows["variable"].nunique() > 1:
        raise TocsinError("it holds several variables, so --variable cannot name it.")
    return rows.assign(variable=variable)


def earlier_copy(connection: sa.Connection, arrival: Arrival) -> int | None:
    """A feed that sends a retracted file again does not undo the retraction; an import does."""
    settled = ["stored", "retracted"] if arrival.feed else ["stored"]
    same_file = (loads.c.source == arrival.source) & (loads.c.sha256 == arrival.sha256)
    copies = sa.select(loads).where(same_file, loads.c.status.in_(settled))
    load = connection.execute(copies.order_by(loads.c.id.desc())).first()
    if load is None or (load.status == "stored" and was_replaced(connection, load)):
        return None
    if arrival.stated_known_at not in (None, load.stated_known_at):
        log.warning(
            "%s is already load %d. To change its date, retract that load first.", arrival.name, load.id
        )
    else:
        log.info("%s: unchanged since load %d", arrival.name, load.id)
    return load.id


def was_replaced(connection: sa.Connection, load: sa.Row) -> bool:
    """Whether another file for the same week followed it. Sent again, it then reverts a mistake."""
    rivals = sa.select(loads).filter_by(source=load.source, status="stored", last_date=load.last_date)
    return any(share_series(load, rival) for rival in connection.execute(rivals.where(loads.c.id > load.id)))


def check(home: Home, arrival: Arrival, rows: pd.DataFrame, with_suite: bool) -> pd.DataFrame:
    """Give each row its `known_at`, and each bad row its `problem`."""
    kind = store_of(arrival.source)
    if rows.empty:
        # In a quiet week, an export of cases is only a header.
        if arrival.feed or isinstance(load_source(arrival.source), TableSource):
            return rows
        raise TocsinError(f"it holds no {kind.NOUN}.")
    rows = rows.reset_index(drop=True)
    if with_suite:
        from pipelines.quality.suites import broken_expectations  # Slow to import, and repeats never need it.

        title = home.label(f"{arrival.source} {arrival.sha256[:8]}")
        checked = rows[kind.checked_columns(arrival.source)]
        reasons = broken_expectations(checked, arrival.source, title, home.data_docs)
        rows = checks.with_problem(rows, reasons != "", reasons)
    rows = kind.flag(rows.assign(known_at=arrival.known_at(rows["released"])), arrival)
    checks.refuse_if_mostly_bad(rows, home.settings.quality.max_bad_share, kind.NOUN)
    return rows


def store(
    home: Home, connection: sa.Connection, arrival: Arrival, rows: pd.DataFrame, batch_start: dt.datetime
) -> int:
    kind = store_of(arrival.source)
    load_id = add_load(connection, **asdict(arrival), status="stored")
    summary = f"no {kind.NOUN}"
    if len(rows):
        batch = Batch(load_id, batch_start, home.settings.quality.max_bad_share)
        is_good = rows["problem"] == ""
        stored = kind.add(connection, arrival, batch, rows[is_good])
        bad = pd.concat([rows[~is_good], stored.refused], ignore_index=True)
        set_aside(connection, load_id, bad)
        summary = "; ".join([f"{stored.changes}, {len(bad):,} quarantined", *stored.remarks])
    connection.execute(loads.update().where(loads.c.id == load_id).values(message=summary))
    log.info("Load %d, %s: %s", load_id, home.label(arrival.name), summary)
    return load_id


def set_aside(connection: sa.Connection, load_id: int, bad: pd.DataFrame) -> None:
    for row in bad.head(3).itertuples():
        log.warning("Quarantined line %s, %s: %s", row.line, row.variable, row.problem)
    cells = bad.drop(columns="id", errors="ignore").assign(
        load_id=load_id,
        reason=bad["problem"],
        date=bad["date"].dt.strftime("%Y-%m-%d"),
        value=bad["value"].where(np.isfinite(bad["value"])),
    )
    insert_frame(connection, quarantine, cells)
