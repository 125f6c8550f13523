"""Prints the seconds that Airflow takes to parse the DAG files, once Airflow itself is imported."""

import sys
import tempfile
import time
from pathlib import Path

from airflow.dag_processing.dagbag import DagBag

# Airflow imports much of itself only when it meets its first DAG.
TRIVIAL = """
from airflow.sdk import DAG, task

with DAG("trivial"):
    task(lambda: None, task_id="nothing")()
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trivial.py").write_text(TRIVIAL)
        DagBag(folder)
    start = time.perf_counter()
    bag = DagBag()
    seconds = time.perf_counter() - start
    if bag.import_errors or not bag.dags:
        sys.exit(f"The DAGs do not load: {bag.import_errors}")
    print(seconds)
