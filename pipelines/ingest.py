"""One file's way into the warehouse: archive, parse, check, store."""

import datetime as dt
import logging
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from models.known import SERIES_KEY, end_of_day, known_by
from pipelines import clock
from pipelines.home import Home
from pipelines.quality import rows as checks
from pipelines.sources import load_source
from pipelines.sources.base import RawFile
from pipelines.warehouse.database import insert_frame
from pipelines.warehouse.facts import read_releases, stored_series
from pipelines.warehouse.loads import add_load, on_stored_scale, share_series, store_contents
from pipelines.warehouse.schema import loads, quarantine

log = logging.getLogger(__name__)

CONTEXT = dt.timedelta(weeks=104)


@dataclass(frozen=True)
class Arrival:
    """The columns of `loads` that are known before the file is read."""

    source: str
    name: str
    sha256: str
    arrived_at: dt.datetime
    stated_known_at: dt.date | None
    feed: str | None
    run_id: str | None


def ingest(
    home: Home,
    source: str,
    file: RawFile,
    known_at: dt.date | None = None,
    feed: str | None = None,
    run_id: str | None = None,
    batch_start: dt.datetime | None = None,
    variable: str | None = None,
) -> int:
    """Return the load that holds the file. A bad batch raises TocsinError, and changes no fact.

    Files given one `batch_start` count as one first load, so that a history may be split among them.
    """
    parse = load_source(source).parse
    arrival = Arrival(source, file.name, home.archive.put(file.body), clock.now(), known_at, feed, run_id)
    with home.warehouse.reading() as connection:
        if earlier := earlier_copy(connection, arrival):
            return earlier
    try:
        rows = check(home, arrival, named(parse(file), variable))
        with home.warehouse.writing() as connection:
            return earlier_copy(connection, arrival) or store(
                home, connection, arrival, rows, batch_start or arrival.arrived_at
            )
    except TocsinError as error:
        message = str(error) if file.name in str(error) else f"{file.name}: {error}"
        with home.warehouse.writing() as connection:
            add_load(connection, **asdict(arrival), status="rejected", message=message)
        raise TocsinError(message) from error


def named(rows: pd.DataFrame, variable: str | None) -> pd.DataFrame:
    if variable is None:
        return rows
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


def check(home: Home, arrival: Arrival, rows: pd.DataFrame) -> pd.DataFrame:
    """Give each row its `known_at`, and each bad row its `problem`."""
    from pipelines.quality.suites import broken_expectations  # Slow to import, and repeats never need it.

    if rows.empty:
        if arrival.feed:
            return rows
        raise TocsinError("it holds no values.")
    rows = rows.reset_index(drop=True)
    release = rows["released"].fillna(pd.Timestamp(arrival.stated_known_at or arrival.arrived_at.date()))
    known_at = release.map({day: end_of_day(day) for day in release.unique()}).clip(upper=arrival.arrived_at)
    title = home.label(f"{arrival.source} {arrival.sha256[:8]}")
    reasons = broken_expectations(rows[[*SERIES_KEY, "date", "value"]], arrival.source, title, home.data_docs)
    rows = checks.with_problem(rows.assign(known_at=known_at), reasons != "", reasons)
    rows = checks.without_repeats(checks.flag_unfinished(rows, known_at))
    checks.refuse_if_mostly_bad(rows, home.settings.quality.max_bad_share)
    return rows


def estimate_first_releases(rows: pd.DataFrame, arrival: Arrival, stored: pd.MultiIndex) -> pd.DataFrame:
    """The undated history of a new series is taken to have come out after the usual delay."""
    is_new = ~pd.MultiIndex.from_frame(rows[SERIES_KEY]).isin(stored)
    usual = rows["date"] + pd.Timedelta(days=load_source(arrival.source).usual_delay_days)
    estimated = (
        is_new & rows["released"].isna() & (arrival.stated_known_at is None) & (usual < rows["known_at"])
    )
    return rows.assign(known_at=rows["known_at"].mask(estimated, usual), known_at_estimated=estimated)


def store(
    home: Home, connection: sa.Connection, arrival: Arrival, rows: pd.DataFrame, batch_start: dt.datetime
) -> int:
    load_id = add_load(connection, **asdict(arrival), status="stored")
    summary = "no values"
    if len(rows):
        good = estimate_first_releases(
            rows[rows["problem"] == ""], arrival, stored_series(connection, arrival.source, batch_start)
        )
        since = good["date"].min().date() - CONTEXT
        stored = read_releases(connection, arrival.source, variables=set(good["variable"]), since=since)
        scaled = on_stored_scale(arrival.source, good, stored)
        checks.refuse_if_unlike_stored(scaled, known_by(stored, arrival.arrived_at))
        changed = store_contents(connection, load_id, good, scaled, stored)
        bad = pd.concat([part[part["problem"] != ""] for part in (rows, scaled)], ignore_index=True)
        set_aside(connection, load_id, bad)
        revised = int(changed["is_revision"].sum())
        summary = f"{len(changed) - revised:,} new values, {revised:,} revised, {len(bad):,} quarantined"
        is_estimate = good["known_at_estimated"].any()
        summary += (
            "; release dates estimated" if is_estimate else f"; known {good['known_at'].max():%Y-%m-%d}"
        )
    connection.execute(loads.update().where(loads.c.id == load_id).values(message=summary))
    log.info("Load %d, %s: %s", load_id, home.label(arrival.name), summary)
    return load_id


def set_aside(connection: sa.Connection, load_id: int, bad: pd.DataFrame) -> None:
    for row in bad.head(3).itertuples():
        log.warning("Quarantined line %s, %s: %s", row.line, row.variable, row.problem)
    cells = bad.assign(
        load_id=load_id,
        reason=bad["problem"],
        date=bad["date"].dt.strftime("%Y-%m-%d"),
        value=bad["value"].where(np.isfinite(bad["value"])),
    )
    insert_frame(connection, quarantine, cells)
