"""Deleting old runs, model versions and logs that no published result rests on."""

import datetime as dt
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

import sqlalchemy as sa
from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from models.errors import TocsinError
from pipelines import journal
from pipelines.home import Home
from pipelines.launch.environment import airflow_command, airflow_environment, has_airflow_database
from pipelines.products import events, farms, forecast, wikipedia
from pipelines.products.maps import model_name
from pipelines.registry import REPLACED, Registry, all_pages, is_ours
from pipelines.warehouse.schema import editions, map_rows

MODELS = {product.PRODUCT: product.MODEL for product in (forecast, events, farms)}
MODELS[wikipedia.PRODUCT] = events.MODEL
# Airflow's history of runs. Its other tables, such as that of DAG versions, are in use.
AIRFLOW_TABLES = "dag_run,log,job,asset_event"


@dataclass(frozen=True)
class Surplus:
    versions: list[ModelVersion]
    runs: list[Run]
    files: list[Path]


def find_surplus(home: Home, before: dt.datetime) -> Surplus:
    journal.reconcile(home)  # A warehouse that was lost would name no version as published.
    registry, limit = Registry(home), before.replace(tzinfo=dt.UTC).timestamp()
    needed, versions, runs = set(published_versions(home)), [], []
    for model in registry.models():
        own, aliased = registry.versions(model.name), set(map(int, model.aliases.values()))
        # What a champion replaced is what a rollback returns to.
        aliased |= {int(v.tags.get(REPLACED, 0)) for v in own if int(v.version) in aliased}
        spare = [
            version
            for version in own
            if version.creation_timestamp < 1000 * limit
            and int(version.version) not in aliased
            and (model.name, int(version.version)) not in needed
        ]
        kept_runs = {version.run_id for version in own} - {version.run_id for version in spare}
        old = f"attributes.start_time < {int(1000 * limit)}"
        found = all_pages(partial(registry.client.search_runs, [registry.experiment(model.name)], old))
        versions += spare
        runs += [run for run in found if run.info.run_id not in kept_runs and is_ours(run.data)]
    return Surplus(versions, runs, [path for path in passing_files(home) if path.stat().st_mtime < limit])


def published_versions(home: Home) -> Iterator[tuple[str, int]]:
    with home.warehouse.reading() as connection:
        for edition in connection.execute(sa.select(editions).filter_by(shown=True)):
            if edition.product in MODELS:
                yield MODELS[edition.product], edition.model_version
        for row in connection.execute(sa.select(map_rows).join(editions).where(editions.c.shown)):
            yield row.model, row.model_version
            yield model_name("validation", row.disease), row.scorer_version


def passing_files(home: Home) -> Iterator[Path]:
    """Logs, fits, reports of checks, and what killed writers left in the home's archive."""
    patterns = {
        home.logs: "run-*.log",
        Path(
            airflow_environment(home).get("AIRFLOW__LOGGING__BASE_LOG_FOLDER", home.path / "airflow/logs")
        ): "**/*.log",
        home.path / "cache": "**/*",
        home.data_docs / "validations": "**/*.html",
        home.path / "archive": "*/*.partial",
    }
    return (path for folder, pattern in patterns.items() for path in folder.glob(pattern) if path.is_file())


def delete_surplus(home: Home, surplus: Surplus) -> None:
    """A version goes before its files, so none is ever left without them."""
    client = Registry(home).client
    for version in surplus.versions:
        with home.lock(version.name):
            client.delete_model_version(version.name, version.version)
    for run in surplus.runs:
        for output in client.get_run(run.info.run_id).outputs.model_outputs:
            with suppress(MlflowException):  # An earlier prune was cut short after deleting it.
                get_artifact_repository(
                    client.get_logged_model(output.model_id).artifact_location
                ).delete_artifacts()
                client.delete_logged_model(output.model_id)
        get_artifact_repository(run.info.artifact_uri).delete_artifacts()
        client.delete_run(run.info.run_id)
    for path in surplus.files:
        path.unlink(missing_ok=True)
        for emptied in takewhile(lambda folder: folder.parent != home.path, path.parents):
            try:
                emptied.rmdir()
            except OSError:
                break


def clean_airflow(home: Home, before: dt.datetime) -> None:
    if not has_airflow_database(home):
        return
    clean = ["db", "clean", "--yes", "--skip-archive", "--tables", AIRFLOW_TABLES]
    command = airflow_command(*clean, "--clean-before-timestamp", f"{before.isoformat()}+00:00")
    done = subprocess.run(command, env=airflow_environment(home), capture_output=True, text=True)
    if done.returncode:
        raise TocsinError(f"Airflow could not delete its old runs: {done.stderr[-300:]}")
