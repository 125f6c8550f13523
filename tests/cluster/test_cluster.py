"""The compose file's services, run as processes: see compose.py."""

import datetime as dt
import os
import tempfile
import time
from pathlib import Path
from unittest import mock
from urllib.parse import quote

import httpx
import pandas as pd
import pytest

from pipelines import clock
from pipelines.demo import maps
from pipelines.home import Home
from pipelines.launch import DAGS
from pipelines.launch.scheduler import Scheduler
from pipelines.registry import Registry
from pipelines.warehouse.exports import VIEWS
from tests.cluster.compose import Cluster, read_compose
from tests.support import export, tocsin

# Airflow would wait five minutes before it gave a silent task up.
IMPATIENT = {"AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "90"}
# The cluster's watcher and assets start runs of their own, at other moments.
BOOKKEEPING = r"_id$|_at$|^model_version$|^scorer_version$"
ABOUT_RUNS = {"source_health", "publications", "alerts"}
IDENTITIES = ["farm_id", "event_id", "report_id", "output_type_id", "contact_id", "vehicle_id"]
DOWN_SECONDS = 30

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def programs():
    if "TOCSIN_CLUSTER_PROGRAMS" not in os.environ:
        pytest.skip("TOCSIN_CLUSTER_PROGRAMS does not name the folder of the cluster's programs")
    return Path(os.environ["TOCSIN_CLUSTER_PROGRAMS"])


@pytest.fixture(scope="module")
def cluster(programs, tmp_path_factory):
    """Meanwhile this process has the environment of a command run in the home worker."""
    with tempfile.TemporaryDirectory() as folder:
        maps.write_covariates(covariates := Path(folder, "covariates"))
        settings = f"[maps]\ncovariates = '{covariates}'\nmembers = 16\n"
        cluster = Cluster(Path(folder), tmp_path_factory.mktemp("logs"), programs, settings, IMPATIENT)
        with cluster.running(), mock.patch.dict(os.environ, cluster.environment("home-worker")):
            yield cluster


@pytest.fixture(scope="module")
def home(cluster):
    """The demo, step by step, since the cluster's settings already name the covariates."""
    home, today = Home(cluster.home("home-worker")), clock.now().date()
    scheduler, last_week = Scheduler(home), today - dt.timedelta(weeks=1)
    wait_until(lambda: not any(map(scheduler.is_busy, DAGS)))
    history, _ = maps.occurrence_files(today)
    (file := cluster.folder / history.name).write_bytes(history.body)
    tocsin(home.path, "import", "occurrences", file, "--known-at", last_week)
    tocsin(home.path, "run", "--as-of", last_week, "--only", "disease_maps")
    tocsin(home.path, "demo", "--home", home.path)
    wait_until(lambda: not any(map(scheduler.is_busy, DAGS)))
    return home


def wait_until(condition):
    deadline = time.monotonic() + 1800
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


def test_the_compose_file_is_safe_as_it_stands(programs, tmp_path):
    services = read_compose(tmp_path, programs)["services"]
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0
    for name, service in services.items():
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}, name
        assert "build" in service or service["image"].partition(":")[2][0].isdigit(), name
        assert "healthcheck" in service or service["restart"] == "no", name


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    tocsin(folder, "demo", "--home", folder)
    return Home(folder)


@pytest.mark.parametrize("view", sorted(VIEWS.keys() - ABOUT_RUNS))
def test_the_demo_publishes_the_same_in_the_cluster_as_on_one_machine(home, alone, tmp_path, view):
    def exported(home, name):
        export(home, view).to_csv(tmp_path / name, index=False)
        rows = pd.read_csv(tmp_path / name)
        return rows.drop(columns=rows.filter(regex=BOOKKEEPING).columns.difference(IDENTITIES))

    in_cluster = exported(home, "cluster.csv")
    assert len(in_cluster) or view in ("forecast_scores", "reviewers")
    pd.testing.assert_frame_equal(in_cluster, exported(alone, "alone.csv"))


def test_both_workers_took_tasks_and_only_the_stores_hold_their_results(cluster, home):
    assert cluster.home("worker") != home.path
    for worker in "worker", "home-worker":
        assert "final_state=success" in cluster.log(worker)
        left = {path.name for path in cluster.home(worker).iterdir()}
        assert not left & {"archive", "warehouse.db", "mlflow.db", "mlflow_artifacts"}
    for port, path in (
        ("8080", "api/v2/dags"),
        ("5000", "api/2.0/mlflow/experiments/search"),
        ("8333", "tocsin"),
    ):
        reply = httpx.get(f"http://127.0.0.1:{cluster.ports[port]}/{path}", trust_env=False)
        assert reply.status_code in (401, 403)


@pytest.mark.parametrize(("weeks_ago", "lost"), [(1, "a worker"), (2, "mlflow"), (3, "postgres")])
def test_a_service_lost_during_training_costs_only_time(cluster, home, weeks_ago, lost):
    as_of = str(clock.now().date() - dt.timedelta(weeks=weeks_ago))
    run_id = Scheduler(home).trigger("influenza_forecast", {"as_of": as_of})

    def trainers():
        return [name for name in ("worker", "home-worker") if f"{run_id}/task_id=train" in cluster.log(name)]

    def state():
        return Scheduler(home).ask("GET", f"/api/v2/dags/influenza_forecast/dagRuns/{quote(run_id)}")["state"]

    wait_until(trainers)
    time.sleep(10)
    cluster.kill(service := trainers()[0] if lost == "a worker" else lost)
    if lost != "a worker":
        time.sleep(DOWN_SECONDS)
        cluster.start(service)
        for name in service, "airflow":
            cluster.wait_for(name)
    wait_until(lambda: state() in ("success", "failed"))
    if lost == "a worker":
        cluster.start(service)

    assert state() == "success"
    sizes = export(home, "forecasts").groupby("as_of")["edition_id"].agg(["size", "nunique"])
    assert sizes.loc[as_of].tolist() == [sizes["size"].max(), 1]
    (version,) = Registry(home).versions("forecast", f"tags.as_of = '{as_of}'")
    assert Registry(home).is_whole(version)
