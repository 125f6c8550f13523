"""Runs DAGs with no server. A process of its own, since Airflow takes over logging and the environment.

Arguments: the descriptor to report progress on, the date to replay or "", and the DAGs in order.
"""

import logging
import os
import sys

from airflow.dag_processing.dagbag import DagBag
from airflow.models.dag import DagModel
from airflow.utils.session import create_session
from sqlalchemy import update

progress = logging.getLogger("pipelines")


def run_dags(dag_ids: list[str], as_of: str) -> bool:
    with create_session() as session:
        # Unpaused, they would queue runs for the next scheduler to find.
        session.execute(update(DagModel).values(is_paused=True))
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


if __name__ == "__main__":
    descriptor, as_of, *dag_ids = sys.argv[1:]
    handler = logging.StreamHandler(os.fdopen(int(descriptor), "w", encoding="utf-8"))
    handler.setFormatter(logging.Formatter("%(levelno)s %(message)s"))
    for name in ("pipelines", "models"):
        logging.getLogger(name).addHandler(handler)
    sys.exit(0 if run_dags(dag_ids, as_of) else 1)
