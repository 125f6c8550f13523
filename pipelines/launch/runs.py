"""One week through the real DAGs: in the scheduler if there is one, else with no server."""

import datetime as dt
import logging
import os
import subprocess
import sys
from collections.abc import Sequence

from filelock import FileLock, Timeout

from models.errors import TocsinError
from pipelines import clock
from pipelines.home import Home
from pipelines.launch import DAGS, WEEKLY_DAGS
from pipelines.launch.environment import airflow_environment, prepare_airflow
from pipelines.launch.scheduler import Scheduler
from pipelines.launch.servers import airflow_lock, is_up

log = logging.getLogger(__name__)


def run_week(home: Home, as_of: dt.date | None, only: Sequence[str] = ()) -> None:
    if unknown := set(only) - set(DAGS):
        raise TocsinError(f"There is no DAG '{unknown.pop()}'. Choose from: {', '.join(DAGS)}.")
    dag_ids = [dag_id for dag_id in DAGS if dag_id in (only or WEEKLY_DAGS)]
    if home.settings.cluster or is_up(home):
        scheduler = Scheduler(home)
        if failed := [dag_id for dag_id in dag_ids if not scheduler.run(dag_id, as_of)]:
            raise TocsinError(f"{', '.join(failed)} failed. The logs are at {scheduler.site}.")
        return
    with waiting_for(airflow_lock(home)):
        run_embedded(home, dag_ids, as_of)


def waiting_for(lock: FileLock) -> FileLock:
    try:
        lock.acquire(blocking=False)
        lock.release()
    except Timeout:
        log.info("Waiting for another run in this home to end")
    return lock


def run_embedded(home: Home, dag_ids: list[str], as_of: dt.date | None) -> None:
    log.info("Starting Airflow for %s", home.label(f"a replay of {as_of}" if as_of else "a live run"))
    prepare_airflow(home)
    log_file = home.logs / f"run-{clock.now():%Y%m%dT%H%M%S}.log"
    reader, writer = os.pipe()
    command = [sys.executable, "-m", "pipelines.launch.embedded", str(writer), str(as_of or ""), *dag_ids]
    environment = airflow_environment(home) | {"TOCSIN_RETRIES": "0"}
    with log_file.open("w") as output, os.fdopen(reader, encoding="utf-8") as progress:
        process = subprocess.Popen(
            command,
            env=environment,
            cwd=home.path,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=[writer],
        )
        os.close(writer)
        try:
            for line in progress:
                level, _, message = line.rstrip().partition(" ")
                if level.isdigit():
                    log.log(int(level), "%s", message)
            process.wait()
        finally:
            process.kill()
    if process.returncode:
        raise TocsinError(f"The run failed. Its whole log is {log_file}.")
