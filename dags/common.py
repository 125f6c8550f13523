"""What Tocsin's DAGs share: how a run's time is found, and how a step's outcome reaches Airflow."""

import datetime as dt
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from models.errors import TocsinError
from pipelines.clock import replay_date
from pipelines.outcomes import NothingToDo, WorthRetrying

if TYPE_CHECKING:
    from pipelines.home import Home

log = logging.getLogger("pipelines")

WEEKLY = os.environ.get("TOCSIN_SCHEDULE", "0 6 * * 1")
LABEL = " (simulated)" if os.environ.get("TOCSIN_SIMULATED") else ""
DEFAULT_ARGS: dict[str, Any] = {
    "owner": "tocsin",
    "retries": int(os.environ.get("TOCSIN_RETRIES", "2")),
    "retry_delay": dt.timedelta(minutes=5),
    "execution_timeout": dt.timedelta(hours=1),
}


@contextmanager
def step() -> Iterator["Home"]:
    """Open the home for a task. A fault in the data or settings fails it at once; any other is retried."""
    from pipelines.home import Home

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
    run = get_current_context()["dag_run"]
    return replay_date(run.run_type, run.logical_date, run.run_after, (run.conf or {}).get("as_of"))
