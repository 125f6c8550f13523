"""Runs DAGs with no server. A process of its own, since Airflow takes over logging and the environment.

Arguments: the descriptor to report progress on, the date to replay or "", and the DAGs in order.
"""

import logging
import os
import sys
import threading

from airflow.dag_processing.dagbag import DagBag
from airflow.models.dag import DagModel
from airflow.models.dagrun import DagRun
from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from airflow.utils.types import DagRunTriggeredByType
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from pipelines.garbage import collect_garbage_seldom

progress = logging.getLogger("pipelines")


def run_dags(dag_ids: list[str], as_of: str) -> bool:
    with create_session() as session:
        # Unpaused, they would queue runs for the next scheduler to find.
        session.execute(update(DagModel).values(is_paused=True))
        end_killed_runs(session)
    bag = DagBag()
    for file, error in bag.import_errors.items():
        progress.error("%s does not load: %s", file, error)
    succeeded = True
    for dag_id in dag_ids:
        # Given a logical date, `test` would delete that date's run.
        run = bag.dags[dag_id].test(logical_date=None, run_conf={"as_of": as_of or None})
        for task in run.get_task_instances(state=["failed"]):
            progress.warning("%s: task %s failed", dag_id, task.task_id)
        progress.info("%s: %s", dag_id, run.state)
        succeeded &= run.state == "success"
    return succeeded


def end_killed_runs(session: Session) -> None:
    """One at a time runs here, so another that seems to be under way was killed."""
    killed = select(DagRun).filter_by(triggered_by=DagRunTriggeredByType.TEST, state="running")
    for run in session.scalars(killed).all():
        run.set_state("failed")
        tasks = update(TaskInstance).filter_by(dag_id=run.dag_id, run_id=run.run_id, state="running")
        session.execute(tasks.values(state="failed"))


def end_with_parent() -> None:
    """Standard input closes when `tocsin run` is killed, and with it goes the lock that keeps others out."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    collect_garbage_seldom()
    threading.Thread(target=end_with_parent, daemon=True).start()
    descriptor, as_of, *dag_ids = sys.argv[1:]
    handler = logging.StreamHandler(os.fdopen(int(descriptor), "w", encoding="utf-8"))
    handler.setFormatter(logging.Formatter("%(levelno)s %(message)s"))
    for name in ("pipelines", "models"):
        logging.getLogger(name).addHandler(handler)
    sys.exit(0 if run_dags(dag_ids, as_of) else 1)
