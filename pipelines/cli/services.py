"""Commands that become one service, as each container of a cluster does."""

import os
from typing import Annotated

import typer

from models.errors import TocsinError
from pipelines.cli.homes import HomeOption

PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True, "allow_interspersed_args": False}


def airflow(context: typer.Context, home: HomeOption = None) -> None:
    """Run one of Airflow's own commands, such as `dags list`, on this home's Airflow."""
    from pipelines.home import Home
    from pipelines.launch.environment import airflow_command, airflow_environment, prepare_airflow

    opened, command = Home(home), airflow_command(*context.args)
    if not opened.settings.cluster:  # A cluster's services start at once, after one `tocsin migrate`.
        prepare_airflow(opened)
    os.execve(command[0], command, airflow_environment(opened))


def serve(
    name: Annotated[str, typer.Argument(help="mlflow or watcher.")],
    host: Annotated[str, typer.Option(help="The address that MLflow listens on.")] = "127.0.0.1",
    home: HomeOption = None,
) -> None:
    """Run one of a cluster's other services."""
    from pipelines.home import Home
    from pipelines.launch import services

    opened = Home(home)
    if not opened.settings.cluster:
        raise TocsinError("This home has no [cluster] in its settings. Use `tocsin up`.")
    if name not in ("mlflow", "watcher"):
        raise TocsinError(f"There is no service '{name}'. Choose mlflow or watcher, or use `tocsin airflow`.")
    service = services.mlflow_server(opened, host) if name == "mlflow" else services.watcher(opened)
    os.execve(service.command[0], service.command, service.environment)
