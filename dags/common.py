"""What Tocsin's DAGs share: their settings, a run's time, how a step's outcome reaches Airflow, loading."""

import datetime as dt
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from airflow.sdk import CronTriggerTimetable, Param, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from models.errors import TocsinError
from pipelines.clock import RunTime, replay_date
from pipelines.garbage import collect_garbage_seldom
from pipelines.outcomes import NothingToDo, WorthRetrying
from pipelines.sources import SOURCES, sources_of

if TYPE_CHECKING:
    from pipelines.home import Home

log = logging.getLogger("pipelines")

WEEKLY = os.environ.get("TOCSIN_SCHEDULE", "0 6 * * 1")
LABEL = " (simulated)" if os.environ.get("TOCSIN_SIMULATED") else ""
RETRIES = int(os.environ.get("TOCSIN_RETRIES", "5"))
HOME_QUEUE = os.environ.get("TOCSIN_HOME_QUEUE", "default")
"""In a cluster only one worker has the home with the inbox, the Data Docs and the bulletins."""


def alert_on_failure(context: Any) -> None:
    """Airflow calls this once a task has no tries left. A replay's failure is its operator's own affair."""
    from pipelines.home import Home
    from pipelines.products.bulletin.outbox import report_failure

    if replay_of(context["dag_run"]) is None:
        dag_id, task_id = context["ti"].dag_id, context["ti"].task_id
        with suppress(WorthRetrying):  # It waits in the outbox.
            report_failure(Home(), dag_id, f"A run of {dag_id} failed, at the task {task_id}.")


DEFAULT_ARGS: dict[str, Any] = {
    "owner": "tocsin",
    "retries": RETRIES,
    "on_failure_callback": alert_on_failure,
    "retry_delay": dt.timedelta(seconds=30),
    "retry_exponential_backoff": 2,
    "execution_timeout": dt.timedelta(hours=1),
}
# Other people's servers are asked less often.
LOAD_ARGS: dict[str, Any] = {
    "retries": min(RETRIES, 2),
    "retry_delay": dt.timedelta(minutes=5),
    "retry_exponential_backoff": 0,
    "queue": HOME_QUEUE,
}
LOAD_DOC = """
Archives, checks and stores {what}, from `inbox/{source}/` and from the feeds in tocsin.toml.
Skipped when there are neither.

**If it fails:** a service is down or a file was refused; the log's last lines say which. Stored data is
untouched. Mend a refused file (see `inbox/{source}/rejected/`), put it back, and start a new run.
"""


def scheduled_dag(name: str, description: str, doc: str | None, cron: str) -> dict[str, Any]:
    return {
        "dag_display_name": f"{name}{LABEL}",
        "description": description,
        "doc_md": doc,
        "schedule": CronTriggerTimetable(cron, timezone="UTC"),
        "start_date": dt.datetime(1990, 1, 1, tzinfo=dt.UTC),
        "max_active_runs": 1,
        "default_args": DEFAULT_ARGS,
        "tags": ["tocsin"],
    }


def weekly_dag(name: str, description: str, doc: str | None, cron: str = WEEKLY) -> dict[str, Any]:
    as_of = Param(None, type=["null", "string"], format="date", description="A past date to replay")
    return scheduled_dag(name, description, doc, cron) | {"params": {"as_of": as_of}}


@contextmanager
def step() -> Iterator[Home]:
    """Open the home for a task. A fault in the data or settings fails it at once; any other is retried."""
    from pipelines.home import Home

    collect_garbage_seldom()
    try:
        yield Home()
    except NothingToDo as reason:
        log.info("Skipped: %s", reason)
        raise AirflowSkipException(str(reason)) from None
    except TocsinError as error:
        log.error("%s", error)
        if isinstance(error, WorthRetrying):
            raise
        raise AirflowFailException(str(error)) from error


def run_id() -> str:
    return get_current_context()["dag_run"].run_id


def replay() -> dt.date | None:
    return replay_of(get_current_context()["dag_run"])


def begin_run(home: Home, product: str) -> RunTime:
    """Freeze the run's cutoff, and publish the health of the product's sources at it."""
    from pipelines.collect import record_lost_load
    from pipelines.quality.health import record_health

    own = get_current_context()["ti"]
    states = own.get_task_states(own.dag_id, run_ids=[run_id()])[run_id()]
    for source in sources_of(product):
        if states.get(f"load_{source}") == "failed":
            record_lost_load(home, source, run_id())
    time = RunTime.freeze(replay())
    record_health(home, product, time, run_id())
    return time


def replay_of(run: Any) -> dt.date | None:
    return replay_date(run.run_type, run.logical_date, run.run_after, (run.conf or {}).get("as_of"))


@task(**LOAD_ARGS)
def load(source: str) -> None:
    from pipelines.collect import collect

    with step() as home:
        collect(home, source, run_id(), live=replay() is None)


def load_tasks(product: str) -> list[Any]:
    """A task for each of the product's sources."""
    tasks = []
    for source in sources_of(product):
        what = SOURCES[source].what
        doc = LOAD_DOC.format(source=source, what=what)
        tasks.append(
            load.override(task_id=f"load_{source}", task_display_name=f"Load {what}", doc_md=doc)(source)
        )
    return tasks
