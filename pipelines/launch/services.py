"""The command and environment of each service that is not Airflow's, for `tocsin up` and for a cluster."""

import configparser
import os
import sys
from typing import NamedTuple
from urllib.parse import urlsplit

from pipelines.home import Home
from pipelines.launch.environment import HOST, home_secrets
from pipelines.outcomes import without_logins
from pipelines.users import OWNER


class Service(NamedTuple):
    command: list[str]
    environment: dict[str, str]


def mlflow_address(home: Home) -> str:
    """Where a browser finds it. The settings' URL may hold a login."""
    server = home.settings.server
    is_elsewhere = home.has_remote_mlflow and not home.settings.cluster
    address = server.mlflow_url or (
        home.mlflow_url if is_elsewhere else f"http://{HOST}:{server.mlflow_port}"
    )
    return without_logins(address).rstrip("/")


def mlflow_store(home: Home) -> str | None:
    """The database of the MLflow that Tocsin runs, if it runs one."""
    if home.settings.cluster:
        return home.settings.cluster.mlflow_database
    return None if home.has_remote_mlflow else home.mlflow_url


def mlflow_server(home: Home, host: str = HOST) -> Service:
    config = configparser.ConfigParser()
    config["mlflow"] = {
        "default_permission": "READ",
        "database_uri": f"sqlite:///{home.path / 'mlflow_logins.db'}",
        "admin_username": OWNER,
        "auth_cache_ttl_seconds": "60",
    }
    config_file = home.path / "mlflow_logins.ini"
    with config_file.open("w") as file:
        config.write(file)
    keys, port = home_secrets(home), home.settings.server.mlflow_port
    addresses = [mlflow_address(home), *([home.mlflow_url] if home.has_remote_mlflow else [])]
    hosts = [f"{HOST}:*", "localhost:*", *(urlsplit(without_logins(url)).netloc for url in addresses)]
    environment = os.environ | {
        "MLFLOW_BACKEND_STORE_URI": mlflow_store(home)
        or "",  # Not an argument, which other users could read.
        "MLFLOW_AUTH_CONFIG_PATH": str(config_file),
        "MLFLOW_AUTH_ADMIN_PASSWORD": keys["password"],
        "MLFLOW_FLASK_SERVER_SECRET_KEY": keys["mlflow_session"],
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    if home.settings.cluster or home.settings.server.mlflow_url:
        environment["MLFLOW_SERVER_ALLOWED_HOSTS"] = ",".join(hosts)
        environment["MLFLOW_SERVER_CORS_ALLOWED_ORIGINS"] = mlflow_address(home)
    options = ["--host", host, "--port", str(port), "--workers", "1", "--app-name", "basic-auth"]
    options += ["--artifacts-destination", str(home.path / "mlartifacts")]
    return Service([sys.executable, "-m", "mlflow", "server", *options], environment)


def watcher(home: Home) -> Service:
    environment = os.environ | {"TOCSIN_HOME": str(home.path)}
    return Service([sys.executable, "-m", "pipelines.launch.watcher"], environment)
