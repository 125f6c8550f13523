import datetime as dt
import signal
import time

import httpx
import pandas as pd
import psutil
import pytest
from tenacity import retry, retry_if_exception_message, stop_after_attempt, wait_fixed

from pipelines.clock import now
from pipelines.launch import DAGS
from pipelines.launch.environment import home_secrets
from pipelines.launch.scheduler import Scheduler
from pipelines.registry import Registry
from tests.loopback import Loopback, Reply
from tests.support import QUICK_SETTINGS, export, free_ports, servers, tocsin, wave

RUNS = "/api/v2/dags/influenza_forecast/dagRuns"


@pytest.fixture
def up(make_home):
    """Yield a home whose servers are up, their process, and the feed's server."""
    series = wave(now().date() - dt.timedelta(days=5))
    with Loopback() as feed:
        feed.script("/flu", Reply(series.to_csv(index=False).encode()))
        home = make_home(f"{QUICK_SETTINGS}{free_ports()}[feeds.chp]\nurl = '{feed.url}/flu'")
        with servers(home) as process:
            yield home, process, feed


def wait_for_successes(scheduler, count):
    for _ in range(900):
        states = [run["state"] for run in scheduler.ask("GET", RUNS)["dag_runs"]]
        assert "failed" not in states
        if states.count("success") == count:
            return
        time.sleep(1)
    pytest.fail(f"The runs are {states}")


@retry(retry=retry_if_exception_message(match=".*'503 "), stop=stop_after_attempt(5), wait=wait_fixed(2))
def backfill(scheduler, span):
    """While its scheduler holds SQLite's lock, Airflow answers 503 and asks for the request again."""
    scheduler.ask("POST", "/api/v2/backfills", {"dag_id": "influenza_forecast", **span})


@pytest.mark.long
def test_the_scheduler_gives_each_kind_of_run_its_date_and_listens_on_loopback_alone(up):
    home, process, feed = up
    started = now().date()
    scheduler = Scheduler(home)
    wait_for_successes(scheduler, 1)
    listed = scheduler.ask("GET", "/api/v2/dags")["dags"]
    assert {dag["dag_id"] for dag in listed if not dag["is_paused"]} == set(DAGS)

    replayed = started - dt.timedelta(weeks=6)
    assert "Published" in tocsin(home.path, "run", "--as-of", replayed).stderr
    mondays = pd.date_range(end=started - dt.timedelta(days=9), periods=3, freq="W-MON")
    span = {"from_date": f"{mondays[0]:%F}T00:00:00Z", "to_date": f"{mondays[-1]:%F}T23:00:00Z"}
    backfill(scheduler, span)
    wait_for_successes(scheduler, 5)

    published = export(home, "forecasts").drop_duplicates("as_of")
    dates = published["as_of"].dt.date.groupby(published["run_id"].str.partition("__")[0]).agg(list)
    assert dates["scheduled"] in ([started], [now().date()])
    assert dates["manual"] == [replayed]
    assert dates["backfill"] == list(mondays.date)
    assert len(feed.requests) == 1
    assert int(Registry(home).champion("forecast").version) == 1

    ports = home.settings.server
    experiments = f"http://127.0.0.1:{ports.mlflow_port}/api/2.0/mlflow/experiments/search?max_results=9"
    assert httpx.get(scheduler.url + RUNS).status_code == 401
    assert httpx.get(experiments).status_code == 401
    assert "forecast" in httpx.get(experiments, auth=("admin", home_secrets(home)["password"])).text

    family = psutil.Process(process.pid).children(recursive=True)
    pids = {member.pid for member in family}
    listening = {c.laddr for c in psutil.net_connections() if c.status == "LISTEN" and c.pid in pids}
    assert listening == {("127.0.0.1", ports.airflow_port), ("127.0.0.1", ports.mlflow_port)}

    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert not [member for member in family if member.is_running() and member.status() != "zombie"]
