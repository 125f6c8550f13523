"""The embedded Airflow's configuration, secrets and database."""

import base64
import json
import os
import secrets
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.users import OWNER, passwords_file, read_names, roles, write_name

HOST = "127.0.0.1"
DAG_FOLDER = Path(__file__).parents[2] / "dags"


def airflow_url(home: Home) -> str:
    return f"http://{HOST}:{home.settings.server.airflow_port}"


def airflow_database(home: Home) -> Path:
    return home.path / "airflow" / "airflow.db"


def home_secrets(home: Home) -> dict[str, str]:
    path = home.path / "secrets.json"
    with FileLock(home.path / "secrets.lock"):
        if not path.exists() or not path.stat().st_size:
            keys = {name: secrets.token_urlsafe(64) for name in ("jwt", "airflow_session", "mlflow_session")}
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
        "CORE__EXECUTION_API_SERVER_URL": f"{airflow_url(home)}/execution/",
        "DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{airflow_database(home)}",
        "API__HOST": HOST,
        "API__PORT": home.settings.server.airflow_port,
        "API__BASE_URL": airflow_url(home),
        "API__INSTANCE_NAME": home.label("Tocsin"),
        "API__SECRET_KEY": keys["airflow_session"],
        "API_AUTH__JWT_SECRET": keys["jwt"],
        # httpx logs each address in full, with any key in it.
        "LOGGING__NAMESPACE_LEVELS": "httpx=WARNING great_expectations=WARNING alembic=WARNING",
    }
    # The user's own Airflow settings could point this one at their database.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
    return inherited | {
        "AIRFLOW_HOME": str(home.path / "airflow"),
        "TOCSIN_HOME": str(home.path),
        "TOCSIN_SCHEDULE": home.settings.server.schedule,
        "TOCSIN_SIMULATED": "1" if home.settings.simulated else "",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        "no_proxy": ",".join(filter(None, [HOST, os.environ.get("no_proxy") or os.environ.get("NO_PROXY")])),
        **{f"AIRFLOW__{name}": str(value) for name, value in config.items()},
    }


def prepare_airflow(home: Home) -> None:
    """Create Airflow's database, or migrate it after an upgrade."""
    folder = home.path / "airflow"
    folder.mkdir(exist_ok=True)
    home.logs.mkdir(exist_ok=True)
    if OWNER not in read_names(passwords_file(home)):
        write_name(passwords_file(home), OWNER, home_secrets(home)["password"])
    migrated = folder / f"migrated-{version('apache-airflow-core')}"
    if migrated.exists() and airflow_database(home).exists():
        return
    log_file = home.logs / "airflow-migrate.log"
    with log_file.open("w") as output:
        command = [sys.executable, "-m", "airflow", "db", "migrate"]
        done = subprocess.run(
            command, env=airflow_environment(home), cwd=folder, stdout=output, stderr=output
        )
    if done.returncode:
        raise TocsinError(f"Airflow could not set up its database. See {log_file}.")
    migrated.touch()
