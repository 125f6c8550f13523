"""Bringing a home's three databases up to the installed versions."""

from mlflow.db import upgrade

from pipelines import journal
from pipelines.home import Home
from pipelines.launch.environment import prepare_airflow
from pipelines.launch.services import mlflow_store


def migrate(home: Home) -> None:
    journal.reconcile(home)  # Opening the warehouse migrates it.
    prepare_airflow(home)
    # An MLflow that the settings point to may serve others, and is its owner's to upgrade.
    if home.settings.cluster or not home.settings.storage.mlflow:
        upgrade.callback(mlflow_store(home))
