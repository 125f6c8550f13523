"""Talking to a running Airflow: that of `tocsin up`, or a cluster's."""

import datetime as dt
import logging
import time
from typing import Any
from urllib.parse import quote

import httpx

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.launch import DAGS
from pipelines.launch.environment import airflow_api, airflow_url, home_secrets
from pipelines.users import OWNER

log = logging.getLogger(__name__)

FINISHED = ("success", "failed", "skipped", "upstream_failed")


class Scheduler:
    def __init__(self, home: Home) -> None:
        self.url, self.site = airflow_api(home), airflow_url(home)
        self.headers: dict[str, str] = {}
        login = {"username": OWNER, "password": home_secrets(home)["password"]}
        self.headers["Authorization"] = "Bearer " + self.ask("POST", "/auth/token", login)["access_token"]

    def ask(self, method: str, path: str, body: Any = None) -> Any:
        try:
            reply = httpx.request(
                method, self.url + path, json=body, headers=self.headers, timeout=60, trust_env=False
            )
            return reply.raise_for_status().json()
        except httpx.HTTPError as error:
            cause = str(error).partition("\n")[0]
            raise TocsinError(f"Airflow at {self.url} did not answer as expected: {cause}") from error

    def unpause_all(self) -> None:
        for dag_id in DAGS:
            self.ask("PATCH", f"/api/v2/dags/{dag_id}", {"is_paused": False})

    def trigger(self, dag_id: str, conf: dict[str, Any]) -> str:
        body = {"logical_date": None, "conf": conf}
        return self.ask("POST", f"/api/v2/dags/{dag_id}/dagRuns", body)["dag_run_id"]

    def is_busy(self, dag_id: str) -> bool:
        """Whether a run is waiting or under way. A backfill does not hold up others."""
        runs = self.ask("GET", f"/api/v2/dags/{dag_id}/dagRuns?state=queued&state=running")["dag_runs"]
        return any(run["run_type"] != "backfill" for run in runs)

    def run(self, dag_id: str, as_of: dt.date | None) -> bool:
        """Trigger a run, report each task as it ends, and return whether the run succeeded."""
        dag = f"/api/v2/dags/{dag_id}"
        if self.ask("GET", dag)["is_paused"]:
            raise TocsinError(f"{dag_id} is paused. Unpause it at {self.site}.")
        run_id = self.trigger(dag_id, {"as_of": as_of and str(as_of)})
        run = f"{dag}/dagRuns/{quote(run_id)}"
        log.info("Triggered in the scheduler: %s/dags/%s/runs/%s", self.site, dag_id, quote(run_id))
        reported = set()
        while True:
            state = self.ask("GET", run)["state"]
            for task in self.ask("GET", f"{run}/taskInstances?order_by=end_date")["task_instances"]:
                attempt = (task["task_id"], task["map_index"], task["try_number"])
                if task["state"] in (*FINISHED, "up_for_retry") and attempt not in reported:
                    reported.add(attempt)
                    self.report(run, task)
            if state in FINISHED:
                return state == "success"
            time.sleep(1)

    def report(self, run: str, task: dict[str, Any]) -> None:
        if task["try_number"]:
            logs = f"{run}/taskInstances/{task['task_id']}/logs/{task['try_number']}"
            for entry in self.ask("GET", f"{logs}?map_index={task['map_index']}")["content"]:
                if entry.get("logger", "").startswith(("pipelines", "models")):
                    log.log(logging.getLevelNamesMapping()[entry["level"].upper()], "%s", entry["event"])
        log.info("%s: %s", task["task_display_name"], task["state"].replace("_", " "))
