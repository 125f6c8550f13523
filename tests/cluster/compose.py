"""docker-compose.yaml's services as processes on loopback, for a machine with no Docker engine.

Their commands, environments, volumes, order, health checks and restarts are the file's own. What the images
would do, such as creating the databases, is done here.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from graphlib import TopologicalSorter
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
PORTS = ["5432", "6379", "8333", "5000", "8080"]
# In its container the store has these to itself.
STORE_PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
STORE_PORTS += ["s3.port.grpc"]


def distinct_free_ports(names):
    with ExitStack() as stack:
        return {
            name: str(stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1])
            for name in names
        }


def read_compose(folder, programs):
    """Return the file as Compose reads it, after `make` has written its secrets and settings."""
    for name in ("Makefile", "docker-compose.yaml", "requirements.txt"):
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "cluster", folder / "cluster")
    subprocess.run(["make", "--silent", ".env", "config/tocsin.toml"], cwd=folder, check=True)
    command = [programs / "docker-compose", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=folder, text=True).replace("$$", "$"))


class Cluster:
    def __init__(self, folder, logs, programs, settings="", environment=None):
        self.folder, self.logs, self.programs, self.extra_environment = (
            folder,
            logs,
            programs,
            environment or {},
        )
        self.compose = read_compose(folder, programs)
        self.services = self.compose["services"]
        self.ports = distinct_free_ports([*PORTS, *STORE_PORTS])
        self.processes, self.wanted, self.turn = {}, set(), threading.Lock()
        self.is_over = threading.Event()
        self.settings_file = folder / "config/tocsin.toml"
        ports = "[server]\nairflow_port = 8080\nmlflow_port = 5000"
        text = self.on_loopback(self.settings_file.read_text().replace("[server]", ports))
        self.settings_file.write_text(f"simulated = true\n{text}{settings}")

    def on_loopback(self, text):
        text = re.sub(rf"0\.0\.0\.0|(?<=[/@])({'|'.join(self.services)})(?=:)", "127.0.0.1", text)
        return re.sub(rf"\b({'|'.join(PORTS)})\b", lambda port: self.ports[port[0]], text)

    def mounts(self, name):
        own = {"/tocsin": self.folder / f"container-{name}"}
        volumes = self.services[name].get("volumes", [])
        mounts = own | {volume["target"]: self.folder / volume["source"] for volume in volumes}
        for path in mounts.values():
            path.mkdir(exist_ok=True)
        return mounts

    def local(self, name, text):
        mounts = self.mounts(name)
        return re.sub(
            r"(?<![^=])/\S+$", lambda path: str(mounts.get(path[0], path[0])), self.on_loopback(text)
        )

    def home(self, name):
        path = self.mounts(name)["/tocsin"]
        with suppress(FileExistsError):
            (path / "tocsin.toml").symlink_to(self.settings_file)
        return path

    def environment(self, name):
        own = {key: self.local(name, value) for key, value in self.services[name]["environment"].items()}
        own.pop("HF_HOME", None)  # This machine's copy of the encoder spares a download.
        search_path = os.pathsep.join(
            [str(Path(sys.executable).parent), str(self.programs), os.environ["PATH"]]
        )
        places = {"PATH": search_path, "TOCSIN_HOME": str(self.home(name)), "no_proxy": "127.0.0.1"}
        return os.environ | own | places | self.extra_environment

    def options(self, name):
        user = "nobody" if name == "postgres" and os.geteuid() == 0 else None  # It refuses to run as root.
        return {"env": self.environment(name), "cwd": self.home(name), "user": user}

    def command(self, name):
        command = [self.local(name, word) for word in self.services[name]["command"]]
        if name == "s3":
            return ["weed", *command, *(f"-{flag}={self.ports[flag]}" for flag in STORE_PORTS)]
        if name == "postgres":
            where = ["-h", "127.0.0.1", "-p", self.ports["5432"], "-k", ""]
            return [*command, "-D", self.database_folder(), *where]
        return command

    def database_folder(self):
        (volume,) = self.services["postgres"]["volumes"]
        folder, options = self.folder / volume["source"], self.options("postgres")
        if not (folder / "PG_VERSION").exists():
            self.folder.chmod(0o711)
            shutil.chown(folder, options["user"] or os.getuid())
            user, password, database = (
                options["env"][f"POSTGRES_{key}"] for key in ("USER", "PASSWORD", "DB")
            )
            (password_file := self.folder / "password").write_text(password)
            create = ["initdb", "-D", folder, "-U", user, "--pwfile", password_file, "-A", "scram-sha-256"]
            subprocess.run([*create, "-E", "UTF8"], check=True, capture_output=True, **options)
            script = f"CREATE DATABASE {database};\n{self.compose['configs']['databases']['content']}"
            alone = ["postgres", "--single", "-D", folder, "postgres"]
            subprocess.run(alone, input=script.encode(), check=True, capture_output=True, **options)
        return str(folder)

    def spawn(self, name):
        with (self.logs / f"{name}.log").open("a") as log:
            output = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.processes[name] = psutil.Popen(
                self.command(name), start_new_session=True, **output, **self.options(name)
            )

    def start(self, name):
        with self.turn:
            self.spawn(name)
            if self.services[name]["restart"] != "no":
                self.wanted.add(name)

    def kill(self, name):
        """As when its machine is lost: no process has a last word."""
        with self.turn:
            self.wanted.discard(name)
            self.end_family(name)

    def end_family(self, name):
        """Its session also holds the processes whose parent has gone."""
        family = []
        with suppress(psutil.NoSuchProcess):
            family = [self.processes[name], *self.processes[name].children(recursive=True)]
        for process in psutil.process_iter():
            with suppress(ProcessLookupError):
                if os.getsid(process.pid) == self.processes[name].pid:
                    family.append(process)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(family, timeout=10)

    def restart_stopped(self):
        while not self.is_over.wait(1):
            with self.turn:
                for name in self.wanted:
                    if self.processes[name].poll() is not None:
                        self.end_family(name)
                        self.spawn(name)

    def is_ready(self, name):
        if self.services[name]["restart"] == "no":
            assert self.processes[name].wait() == 0, self.log(name)[-5000:]
            return True
        kind, *words = (self.local(name, word) for word in self.services[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return subprocess.run(command, capture_output=True, **self.options(name)).returncode == 0

    def wait_for(self, name):
        deadline = time.monotonic() + 600
        while not self.is_ready(name):
            assert time.monotonic() < deadline, self.log(name)[-5000:]
            time.sleep(2)

    def log(self, name):
        return (self.logs / f"{name}.log").read_text()

    @contextmanager
    def running(self):
        threading.Thread(target=self.restart_stopped, daemon=True).start()
        try:
            self.up()
            yield
        finally:
            self.is_over.set()
            for name in reversed(self.processes):
                self.kill(name)

    def up(self):
        order = TopologicalSorter({name: each.get("depends_on", ()) for name, each in self.services.items()})
        order.prepare()
        while names := order.get_ready():
            for name in names:
                self.start(name)
            for name in names:
                self.wait_for(name)
            order.done(*names)
