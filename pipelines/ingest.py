"""One file's way into the warehouse: archive, parse, check, store."""

import datetime as dt
import logging
from dataclasses import asdict

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from pipelines import clock, journal
from pipelines.home import Home
from pipelines.quality import rows as checks
from pipelines.quality.cells import set_aside
from pipelines.sources import load_source
from pipelines.sources.base import RawFile, TableSource
from pipelines.sources.farms.options import FileOptions
from pipelines.stores import store_of
from pipelines.stores.base import Arrival, Batch
from pipelines.warehouse.loads import add_load, share_series
from pipelines.warehouse.schema import loads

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
    is_table = isinstance(load_source(source), TableSource)
    options = home.settings.farms.model_dump(include=set(FileOptions.model_fields)) if is_table else None
    sha256, now = home.archive.put(file.body), clock.now()
    arrival = Arrival(
        source, file.name, sha256, now, known_at, feed, run_id, batch_start or now, variable, options
    )
    with journal.changing_loads(home) as connection:
        earlier = earlier_copy(connection, arrival)
    if earlier:
        return earlier
    try:
        rows = check(home, arrival, parsed(home, arrival, file), with_suite)
        with journal.changing_loads(home) as connection:
            return earlier_copy(connection, arrival) or store(home, connection, arrival, rows)
    except TocsinError as error:
        message = str(error) if file.name in str(error) else f"{file.name}: {error}"
        with journal.changing_loads(home) as connection:
            add_load(connection, **asdict(arrival), status="rejected", message=message)
        raise TocsinError(message) from error


def parsed(home: Home, arrival: Arrival, file: RawFile) -> pd.DataFrame:
    source = load_source(arrival.source)
    if isinstance(source, TableSource):
        rows = source.parse(file, FileOptions(**arrival.options) if arrival.options else home.settings.farms)
    else:
        rows = source.parse(file)
    return named(rows, arrival.variable).reset_index(drop=True)


def archived_rows(home: Home, arrival: Arrival) -> pd.DataFrame:
    return parsed(home, arrival, RawFile(arrival.name, home.archive.get(arrival.sha256)))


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
    copies = sa.select(loads).where(same_file, loads.c.status.in_(settled)).filter_by(released_from=None)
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
    rivals = rivals.filter_by(released_from=None).where(loads.c.id > load.id)
    return any(share_series(load, rival) for rival in connection.execute(rivals))


def check(home: Home, arrival: Arrival, rows: pd.DataFrame, with_suite: bool) -> pd.DataFrame:
    """Give each row its `known_at`, and each bad row its `problem`."""
    kind = store_of(arrival.source)
    if rows.empty:
        # In a quiet week, an export of cases is only a header.
        if arrival.feed or isinstance(load_source(arrival.source), TableSource):
            return rows
        raise TocsinError(f"it holds no {kind.NOUN}.")
    if with_suite:
        from pipelines.quality.suites import broken_expectations  # Slow to import, and repeats never need it.

        title = home.label(f"{arrival.source} {arrival.sha256[:8]}")
        checked = rows[kind.checked_columns(arrival.source)]
        reasons = broken_expectations(checked, arrival.source, title, home.data_docs)
        rows = checks.with_problem(rows, reasons != "", reasons)
    rows = flagged(rows, arrival)
    checks.refuse_if_mostly_bad(rows, home.settings.quality.max_bad_share, kind.NOUN)
    return rows


def flagged(rows: pd.DataFrame, arrival: Arrival) -> pd.DataFrame:
    return store_of(arrival.source).flag(rows.assign(known_at=arrival.known_at(rows["released"])), arrival)


def store(home: Home, connection: sa.Connection, arrival: Arrival, rows: pd.DataFrame) -> int:
    kind = store_of(arrival.source)
    load_id = add_load(connection, **asdict(arrival), status="stored")
    summary = f"no {kind.NOUN}"
    if len(rows):
        is_good = rows["problem"] == ""
        batch = Batch(load_id, home.settings.quality.max_bad_share)
        stored = kind.add(connection, arrival, batch, rows[is_good])
        bad = pd.concat([rows[~is_good], stored.refused], ignore_index=True)
        set_aside(connection, load_id, bad)
        summary = "; ".join([f"{stored.changes}, {len(bad):,} quarantined", *stored.remarks])
    if arrival.released_from:
        summary += f"; released from load {arrival.released_from}"
    connection.execute(loads.update().where(loads.c.id == load_id).values(message=summary))
    log.info("Load %d, %s: %s", load_id, home.label(arrival.name), summary)
    return load_id
