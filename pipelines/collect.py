"""A source's task: empty its inbox, then ask its live feeds."""

import datetime as dt
import logging
from pathlib import Path

import sqlalchemy as sa

from models.errors import TocsinError
from pipelines import clock
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.inbox import settled_files, state_of
from pipelines.ingest import ingest
from pipelines.journal import changing_loads
from pipelines.outcomes import NothingToDo, WorthRetrying
from pipelines.quality.health import failures
from pipelines.sources import load_source
from pipelines.sources.base import Feed, Visit
from pipelines.sources.disk import read_file
from pipelines.sources.http import Client
from pipelines.warehouse.loads import add_load, get_load, retract
from pipelines.warehouse.memory import Memory
from pipelines.warehouse.schema import feed_progress, loads

log = logging.getLogger(__name__)

LONGEST_RETRY = dt.timedelta(hours=6)


def collect(home: Home, source: str, run_id: str, live: bool, inbox: bool = True) -> None:
    """Take in all that can be had, then raise if anything went wrong."""
    own_loads = loads.c.source == source
    with changing_loads(home) as connection:
        # A failed download of an earlier try stays on record, but no longer counts against this run.
        earlier_try = own_loads & (loads.c.run_id == run_id) & (loads.c.status == "failed")
        connection.execute(loads.update().where(earlier_try).values(run_id=None, in_journal=False))
        # A try that was cut short may have stored only some files of a first history.
        own_run = sa.select(sa.func.min(loads.c.batch_start)).filter_by(source=source, run_id=run_id)
        begun = connection.scalar(own_run.where(loads.c.batch_start > clock.now() - LONGEST_RETRY))

    listed = load_source(source).feeds.items()
    feeds = {name: feed for name, feed in listed if (feed.follows or name) in home.settings.feeds}
    # Two runs may meet, and the second then finds little left to take.
    with home.lock(f"feeds-{source}"):
        start = begun or clock.now()
        for path in settled_files(home.inbox(source)) if inbox else ():
            take_from_inbox(home, source, path, run_id, start)
        reached = [
            download(home, source, name, feed, run_id, begun or clock.now())
            for name, feed in feeds.items()
            if live
        ]

    with home.warehouse.reading() as connection:
        if messages := failures(connection, source, run_id):
            raise (TocsinError if all(reached) else WorthRetrying)(" ".join(messages))
        if not feeds and not inbox:
            raise NothingToDo(f"{source} has no feed.")
        if not feeds and not connection.scalar(sa.select(sa.func.count()).where(own_loads)):
            raise NothingToDo(f"{source} has no feed and no imported file.")


def take_from_inbox(home: Home, source: str, path: Path, run_id: str, start: dt.datetime) -> None:
    """The archive keeps the file. A refused one also moves to rejected/, where its owner can mend it."""
    try:
        before, file = state_of(path), read_file(path)
    except TocsinError as error:
        record_failure(home, str(error), source=source, name=path.name, run_id=run_id)
        return
    try:
        load_id = ingest(home, source, file, run_id=run_id, batch_start=start)
    except TocsinError:
        if state_of(path) == before:
            (path.parent / "rejected").mkdir(exist_ok=True)
            path.replace(path.parent / "rejected" / path.name)
        return
    if state_of(path) == before:
        path.unlink(missing_ok=True)
    elif path.exists():
        log.warning("%s was still being written. It waits for the next run.", path.name)
        with changing_loads(home) as connection:
            if get_load(connection, load_id).run_id == run_id:
                retract(connection, load_id)


def download(home: Home, source: str, name: str, feed: Feed, run_id: str, start: dt.datetime) -> bool:
    """Return whether the service answered all that was asked of it."""
    options = home.settings.feeds[feed.follows or name]
    progress = {"feed": name, "options_digest": digest_of(options)}
    with home.warehouse.reading() as connection:
        since = connection.scalar(sa.select(feed_progress.c.delivered_through).filter_by(**progress))
    log.info("Asking %s for %s", name, f"what followed {since}" if since else "its history")
    all_stored, memory = True, Memory(home.warehouse, home.archive)
    try:
        with Client(home.settings.http, home.settings.contact) as client:
            for file in feed.fetch(client, options, Visit(clock.now().date(), since, memory)):
                try:
                    ingest(home, source, file, feed=name, run_id=run_id, batch_start=start)
                except TocsinError:  # It is on record as rejected, and the next file may be good.
                    all_stored = False
    except TocsinError as error:
        record_failure(home, f"{name}: {error}", source=source, feed=name, name=name, run_id=run_id)
        return False
    if all_stored:
        newest = sa.select(sa.func.max(loads.c.last_date)).filter_by(feed=name, status="stored")
        with home.warehouse.writing() as connection:
            connection.execute(feed_progress.delete().filter_by(feed=name))
            connection.execute(
                feed_progress.insert().values(**progress, delivered_through=connection.scalar(newest))
            )
    return True


def record_lost_load(home: Home, source: str, run_id: str) -> None:
    """A task that was killed, or could not reach the warehouse, has left no word of its failure."""
    with home.warehouse.reading() as connection:
        if failures(connection, source, run_id):
            return
    message = "Its task failed before it could say why. See its log."
    record_failure(home, message, source=source, name=f"load_{source}", run_id=run_id)


def record_failure(home: Home, message: str, **load: str) -> None:
    with changing_loads(home) as connection:
        add_load(connection, **load, status="failed", message=message, arrived_at=clock.now())
