"""Starts `farm_risk` when a case arrives, and raises alerts each hour, even if the scheduler hangs.

It is a process of its own, so that Airflow has no empty runs.
"""

import logging
import time
from dataclasses import dataclass, field

import sqlalchemy as sa

from models.errors import TocsinError
from pipelines import clock
from pipelines.collect import collect
from pipelines.home import Home
from pipelines.inbox import settled_files
from pipelines.launch.scheduler import Scheduler
from pipelines.products.bulletin import outbox
from pipelines.products.farms import CASES, PRODUCT
from pipelines.warehouse import editions, tables
from pipelines.warehouse.schema import edition_loads, loads

log = logging.getLogger(__name__)

DAG = "farm_risk"
LOOK_SECONDS, FEED_SECONDS, FAILED_FEED_SECONDS = 10, 60, 180
ALERT_SECONDS = 3600


def unpublished_cases(home: Home) -> set[int]:
    """The loads of cases that were added or retracted since the current edition."""
    with home.warehouse.reading() as connection:
        edition = editions.shown_by(connection, PRODUCT, clock.now().date())
        used = sa.select(loads.c.id).join(edition_loads).where(loads.c.source == CASES)
        published = (
            connection.scalars(used.where(edition_loads.c.edition_id == edition.id)) if edition else ()
        )
        return set(published) ^ tables.load_ids(connection, tables.parts(CASES))


@dataclass
class Watcher:
    """It asks once for each state of affairs, so a run that fails is not started again and again."""

    asked_for: object = None
    next_poll: float = 0
    feed_is_down: bool = False
    next_alerts: float = field(default_factory=lambda: time.monotonic() + ALERT_SECONDS)

    def alert(self, home: Home) -> None:
        if time.monotonic() >= self.next_alerts:
            self.next_alerts = time.monotonic() + ALERT_SECONDS
            outbox.raise_alerts(home)
            outbox.deliver(home)

    def poll_feed(self, home: Home) -> None:
        if CASES not in home.settings.feeds or time.monotonic() < self.next_poll:
            return
        try:
            collect(home, CASES, f"watcher {clock.now():%FT%T}", live=True, inbox=False)
            self.feed_is_down = False
        except TocsinError as error:
            log.warning("%s", error)
            self.feed_is_down = True
        self.next_poll = time.monotonic() + (FAILED_FEED_SECONDS if self.feed_is_down else FEED_SECONDS)

    def news(self, home: Home) -> object:
        """What calls for a run, or None. Only a run reports a bad file, or a feed that fails or is back."""
        files = [(path.name, path.stat().st_mtime) for path in settled_files(home.inbox(CASES))]
        with home.warehouse.reading() as connection:
            is_marked = editions.is_marked_stale(connection, PRODUCT)
        feed_changed = CASES in home.settings.feeds and self.feed_is_down != is_marked
        changed = unpublished_cases(home)
        return (files, changed, self.feed_is_down) if files or changed or feed_changed else None

    def look(self, home: Home) -> None:
        self.poll_feed(home)
        news = self.news(home)
        if news in (None, self.asked_for):
            self.asked_for = news
        elif not (scheduler := Scheduler(home)).is_busy(DAG):
            log.warning("The cases have changed. Started %s", scheduler.trigger(DAG, {"contest": False}))
            self.asked_for = news


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    watcher = Watcher()
    while True:
        try:
            home = Home()
            (home.path / "watcher.alive").touch()  # For a container's health check.
            time.sleep(LOOK_SECONDS)
            watcher.alert(home)
            watcher.look(home)
        except Exception:  # Its end would stop the servers, and the next look may well succeed.
            log.exception("Could not look for new cases or alerts")
            time.sleep(LOOK_SECONDS)
