import json
import os
import subprocess
import sys

import pytest

from pipelines.launch import DAGS
from pipelines.sources import SOURCES

DESCRIBE = """
import importlib, json, sys
import airflow.sdk
already = set(sys.modules)
dags = [getattr(importlib.import_module(f"dags.{name}"), name)() for name in sys.argv[2:]]
tasks = [
    {"id": task.task_id, "doc": task.doc_md, "retries": task.retries, "limited": bool(task.execution_timeout)}
    for dag in dags for task in dag.tasks
]
json.dump({"tasks": tasks, "imported": sorted(set(sys.modules) - already)}, open(sys.argv[1], "w"))
"""


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    folder = tmp_path_factory.mktemp("airflow")
    command = [sys.executable, "-c", DESCRIBE, folder / "dags.json", *DAGS]
    subprocess.run(command, env=os.environ | {"AIRFLOW_HOME": str(folder)}, check=True)
    return json.loads((folder / "dags.json").read_text())


def test_every_task_retries_has_a_time_limit_and_says_what_a_failure_means(described):
    for task in described["tasks"]:
        assert task["retries"] > 0
        assert task["limited"]
        assert "If it fails" in task["doc"]


def test_each_source_is_a_task_of_its_own(described):
    assert {task["id"] for task in described["tasks"]} >= {f"load_{source}" for source in SOURCES}


def test_parsing_imports_nothing_heavy(described):
    assert not {"pandas", "torch", "mlflow", "great_expectations", "sklearn"} & set(described["imported"])
