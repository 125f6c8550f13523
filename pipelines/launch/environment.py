"""Airflow's configuration, secrets and database."""

import base64
import hmac
import json
import os
import re
import secrets
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.settings import Cluster
from pipelines.users import OWNER, passwords_file, read_names, roles, write_name

HOST = "127.0.0.1"
DAG_FOLDER = Path(__file__).parents[2] / "dags"
KEYS = ("jwt", "airflow_session", "mlflow_session")
# Each task is forked from its worker, and would spend longer on importing these than most do on their work.
PRELOADED = ["pipelines.collect", "pipelines.quality.suites", "pipelines.registry", "s3fs"]


def airflow_api(home: Home) -> str:
    """Where Tocsin's own processes reach Airflow."""
    cluster = home.settings.cluster
    return cluster.airflow.rstrip("/") if cluster else f"http://{HOST}:{home.settings.server.airflow_port}"


def airflow_url(home: Home) -> str:
    """Where a browser finds it."""
    server = home.settings.server
    return (server.airflow_url or f"http://{HOST}:{server.airflow_port}").rstrip("/")


def airflow_database(home: Home) -> str:
    cluster = home.settings.cluster
    return cluster.airflow_database if cluster else f"sqlite:///{home.path / 'airflow' / 'airflow.db'}"


def has_airflow_database(home: Home) -> bool:
    return bool(home.settings.cluster) or (home.path / "airflow" / "airflow.db").exists()


def airflow_command(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "airflow", *arguments]


def home_secrets(home: Home) -> dict[str, str]:
    if cluster := home.settings.cluster:
        secret = cluster.secret.encode()
        fernet = base64.urlsafe_b64encode(hmac.digest(secret, b"fernet", "sha256")).decode()
        keys = {name: hmac.digest(secret, name.encode(), "sha512").hex() for name in KEYS}
        return {"password": cluster.password, "fernet": fernet, **keys}
    path = home.path / "secrets.json"
    with FileLock(home.path / "secrets.lock"):
        if not path.exists() or not path.stat().st_size:
            keys = {name: secrets.token_urlsafe(64) for name in KEYS}
            fernet = base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
            path.touch(mode=0o600)
            path.write_text(
                json.dumps({"password": secrets.token_hex(12), "fernet": fernet, **keys}, indent=2)
            )
        return json.loads(path.read_text())


def airflow_environment(home: Home) -> dict[str, str]:
    keys = home_secrets(home)
    # Reviewing is Tocsin's affair: in Airflow itself a reviewer only looks.
    logins = [f"{name}:{'admin' if role == 'admin' else 'viewer'}" for name, role in roles(home).items()]
    config = {
        "CORE__DAGS_FOLDER": DAG_FOLDER,
        "CORE__PLUGINS_FOLDER": DAG_FOLDER.with_name("plugins"),
        "CORE__LOAD_EXAMPLES": False,
        "CORE__PARALLELISM": 4,
        "CORE__FERNET_KEY": keys["fernet"],
        "CORE__SIMPLE_AUTH_MANAGER_USERS": ",".join(logins),
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": passwords_file(home),
        "CORE__EXECUTION_API_SERVER_URL": f"{airflow_api(home)}/execution/",
        "DATABASE__SQL_ALCHEMY_CONN": airflow_database(home),
        "DAG_PROCESSOR__PRINT_STATS_INTERVAL": 0,
        "API__HOST": HOST,
        "API__PORT": home.settings.server.airflow_port,
        "API__BASE_URL": airflow_url(home),
        "API__INSTANCE_NAME": home.label("Tocsin"),
        "API__SECRET_KEY": keys["airflow_session"],
        "API_AUTH__JWT_SECRET": keys["jwt"],
        # httpx logs each address in full, with any key in it.
        "LOGGING__NAMESPACE_LEVELS": "httpx=WARNING great_expectations=WARNING alembic=WARNING",
    }
    settings = {f"AIRFLOW__{name}": str(value) for name, value in config.items()}
    if home.settings.cluster:
        # Its environment is the cluster's own, so it may tune Airflow.
        environment = settings | cluster_settings(home.settings.cluster) | dict(os.environ)
    else:
        # The user's own Airflow settings could point this one at their database.
        inherited = {name: value for name, value in os.environ.items() if not re.match("_*AIRFLOW", name)}
        environment = inherited | settings
    direct = [
        HOST,
        urlsplit(airflow_api(home)).hostname,
        os.environ.get("no_proxy") or os.environ.get("NO_PROXY"),
    ]
    return environment | {
        "AIRFLOW_HOME": str(home.path / "airflow"),
        "TOCSIN_HOME": str(home.path),
        "TOCSIN_SCHEDULE": home.settings.server.schedule,
        "TOCSIN_SIMULATED": "1" if home.settings.simulated else "",
        "TOCSIN_HOME_QUEUE": "home" if home.settings.cluster else "default",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        "no_proxy": ",".join(filter(None, direct)),
    }


def cluster_settings(cluster: Cluster) -> dict[str, str]:
    return {
        "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
        "AIRFLOW__CORE__PARALLELISM": "32",
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
        "AIRFLOW__CELERY__BROKER_URL": cluster.broker,
        "AIRFLOW__CELERY__RESULT_BACKEND": f"db+{cluster.airflow_database}",
        "AIRFLOW__CELERY__WORKER_CONCURRENCY": "2",
        "AIRFLOW__CELERY__EXTRA_CELERY_CONFIG": json.dumps({"imports": PRELOADED}),
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "300",  # The DAGs change only with the image.
    }


def prepare_airflow(home: Home) -> None:
    """Create Airflow's database, or migrate it after an upgrade."""
    folder = home.path / "airflow"
    folder.mkdir(exist_ok=True)
    home.logs.mkdir(exist_ok=True)
    if home.settings.cluster or OWNER not in read_names(passwords_file(home)):
        write_name(passwords_file(home), OWNER, home_secrets(home)["password"])
    migrated = folder / f"migrated-{version('apache-airflow-core')}"
    if migrated.exists() and (folder / "airflow.db").exists():
        return
    log_file = home.logs / "airflow-migrate.log"
    with log_file.open("w") as output:
        command = airflow_command("db", "migrate")
        done = subprocess.run(
            command, env=airflow_environment(home), cwd=folder, stdout=output, stderr=output
        )
    if done.returncode:
        raise TocsinError(f"Airflow could not set up its database. See {log_file}.")
    migrated.touch()
