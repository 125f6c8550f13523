"""A source's task: empty its inbox, then ask its live feeds."""

import datetime as dt
import logging
import time
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from models.errors import TocsinError
from pipelines import clock
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.ingest import ingest
from pipelines.outcomes import NothingToDo, WorthRetrying
from pipelines.quality.health import failures
from pipelines.sources import load_source
from pipelines.sources.base import Feed, Visit
from pipelines.sources.disk import read_file
from pipelines.sources.http import Client
from pipelines.warehouse.loads import add_load
from pipelines.warehouse.memory import Memory
from pipelines.warehouse.schema import feed_progress, loads

log = logging.getLogger(__name__)

SETTLE_SECONDS = 2
UNFINISHED = ("*.part", "*.crdownload", "*.tmp", ".*", "~$*")


def collect(home: Home, source: str, run_id: str, live: bool, inbox: bool = True) -> None:
    """Take in all that can be had, then raise if anything went wrong."""
    own_loads = loads.c.source == source
    with home.warehouse.writing() as connection:
        # A failed download of an earlier try stays on record, but no longer counts against this run.
        earlier_try = own_loads & (loads.c.run_id == run_id) & (loads.c.status == "failed")
        connection.execute(loads.update().where(earlier_try).values(run_id=None))

    start = clock.now()
    for path in settled_files(home.inbox(source)) if inbox else ():
        take_from_inbox(home, source, path, run_id, start)
    listed = load_source(source).feeds.items()
    feeds = {name: feed for name, feed in listed if (feed.follows or name) in home.settings.feeds}
    # The daily poll and the weekly run may meet, and the second then finds little left to fetch.
    with FileLock(home.path / f"feeds-{source}.lock"):
        reached = [download(home, source, name, feed, run_id) for name, feed in feeds.items() if live]

    with home.warehouse.reading() as connection:
        if messages := failures(connection, source, run_id):
            raise (TocsinError if all(reached) else WorthRetrying)(" ".join(messages))
        if not feeds and not inbox:
            raise NothingToDo(f"{source} has no feed.")
        if not feeds and not connection.scalar(sa.select(sa.func.count()).where(own_loads)):
            raise NothingToDo(f"{source} has no feed and no imported file.")


def settled_files(inbox: Path) -> list[Path]:
    """Oldest first, so that the newest release wins. A file that is still growing waits for the next run."""
    files = [path for path in inbox.glob("*") if path.is_file() and not any(map(path.match, UNFINISHED))]
    before = {path: (path.stat().st_mtime, path.stat().st_size) for path in files}
    if any(time.time() - changed < SETTLE_SECONDS for changed, _ in before.values()):
        time.sleep(SETTLE_SECONDS)
    settled = [path for path in files if before[path] == (path.stat().st_mtime, path.stat().st_size)]
    return sorted(settled, key=lambda path: (before[path][0], path.name))


def take_from_inbox(home: Home, source: str, path: Path, run_id: str, start: dt.datetime) -> None:
    """The archive keeps the file. A refused one also moves to rejected/, where its owner can mend it."""
    try:
        file = read_file(path)
    except TocsinError as error:
        record_failure(home, str(error), source=source, name=path.name, run_id=run_id)
        return
    try:
        ingest(home, source, file, run_id=run_id, batch_start=start)
    except TocsinError:
        (path.parent / "rejected").mkdir(exist_ok=True)
        path.replace(path.parent / "rejected" / path.name)
    else:
        path.unlink()


def download(home: Home, source: str, name: str, feed: Feed, run_id: str) -> bool:
    """Return whether the service answered all that was asked of it."""
    options = home.settings.feeds[feed.follows or name]
    progress = {"feed": name, "options_digest": digest_of(options)}
    with home.warehouse.reading() as connection:
        since = connection.scalar(sa.select(feed_progress.c.delivered_through).filter_by(**progress))
    log.info("Asking %s for %s", name, f"what followed {since}" if since else "its history")
    all_stored, start, memory = True, clock.now(), Memory(home.warehouse, home.archive)
    try:
        with Client(home.settings.http, home.settings.contact) as client:
            for file in feed.fetch(client, options, Visit(start.date(), since, memory)):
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


def record_failure(home: Home, message: str, **load: str) -> None:
    with home.warehouse.writing() as connection:
        add_load(connection, **load, status="failed", message=message, arrived_at=clock.now())
