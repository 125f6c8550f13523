"""Airflow and MLflow as child processes that listen on loopback alone."""

import logging
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import httpx
import psutil
from filelock import FileLock, Timeout

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.launch.environment import HOST, airflow_command, airflow_environment, prepare_airflow
from pipelines.launch.scheduler import Scheduler
from pipelines.launch.services import Service, mlflow_server, watcher

log = logging.getLogger(__name__)

START_SECONDS = 300
STOP_SECONDS = 15
LONGEST_LOG = 20_000_000
# `airflow standalone` would also open log servers, on every interface.
AIRFLOW_SERVICES = {
    "api-server": ["--proxy-headers"],
    "scheduler": ["--skip-serve-logs"],
    "dag-processor": [],
}


def airflow_lock(home: Home) -> FileLock:
    """Held by whatever is using the home's Airflow database: the servers, or a run without them."""
    return FileLock(home.path / "airflow.lock")


def up_lock(home: Home) -> FileLock:
    return FileLock(home.path / "up.lock")


def is_up(home: Home) -> bool:
    try:
        with up_lock(home).acquire(blocking=False):
            return False
    except Timeout:
        return True


class Servers:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.processes: dict[str, subprocess.Popen] = {}

    def start(self, name: str, service: Service) -> None:
        with (self.home.logs / f"{name}.log").open("a") as output:
            self.processes[name] = subprocess.Popen(
                service.command,
                env=service.environment,
                cwd=self.home.path,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def require_alive(self) -> None:
        for name, process in self.processes.items():
            if process.poll() is not None:
                raise TocsinError(f"{name} stopped. See {self.home.logs / name}.log.")

    def wait_until(self, answers: Callable[[], object]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            self.require_alive()
            with suppress(TocsinError, httpx.HTTPError):
                answers()
                return
            time.sleep(1)
        raise TocsinError(f"The servers were not ready after {START_SECONDS} s. See {self.home.logs}.")

    def trim_logs(self) -> None:
        """A server keeps its log open, and appends, so the file is copied and emptied where it stands."""
        for name in self.processes:
            with suppress(OSError):  # A full disk must not stop the servers.
                if (path := self.home.logs / f"{name}.log").stat().st_size > LONGEST_LOG:
                    shutil.copyfile(path, path.with_suffix(".log.old"))
                    os.truncate(path, 0)

    def watch(self) -> None:
        """A scheduler that dies cannot say so itself."""
        from pipelines.products.bulletin import outbox

        try:
            while True:
                self.require_alive()
                self.trim_logs()
                time.sleep(1)
        except TocsinError:
            with suppress(TocsinError, OSError):
                outbox.report_failure(self.home, "tocsin up", "A server stopped, so nothing is running.")
            raise

    def stop(self) -> None:
        family = psutil.Process().children(recursive=True)
        for process in self.processes.values():
            process.terminate()
        for straggler in psutil.wait_procs(family, STOP_SECONDS)[1]:
            with suppress(psutil.NoSuchProcess):
                straggler.kill()


@contextmanager
def serving(home: Home) -> Iterator[Servers]:
    """Enter once the servers answer and the schedule is on; leaving stops them all."""
    if home.settings.cluster:
        raise TocsinError("This home is part of a cluster, whose services start on their own.")
    if is_up(home):
        raise TocsinError(f"`tocsin up` is already running for {home.path}.")
    require_free_port(home, "airflow_port")
    servers = Servers(home)
    with ExitStack() as stack:
        stack.enter_context(airflow_lock(home))
        stack.enter_context(up_lock(home))
        stack.callback(servers.stop)
        log.info("Starting Airflow and MLflow")
        prepare_airflow(home)
        if not home.has_remote_mlflow:
            require_free_port(home, "mlflow_port")
            servers.start("mlflow", mlflow_server(home))
        for name, arguments in AIRFLOW_SERVICES.items():
            servers.start(
                f"airflow-{name}", Service(airflow_command(name, *arguments), airflow_environment(home))
            )
        if not home.has_remote_mlflow:
            health = f"http://{HOST}:{home.settings.server.mlflow_port}/health"
            servers.wait_until(lambda: httpx.get(health, trust_env=False).raise_for_status())
        servers.wait_until(lambda: Scheduler(home).unpause_all())
        servers.start("case-watcher", watcher(home))
        yield servers


def require_free_port(home: Home, setting: str) -> None:
    port = getattr(home.settings.server, setting)
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        raise TocsinError(
            f"Port {port} is in use. Change server.{setting} in {home.settings_file}."
        ) from None
