"""Commands that run the pipeline."""

import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer

from models.errors import TocsinError
from pipelines.cli.homes import HomeOption
from pipelines.clock import RunTime, past_date

TRAINED = ("forecast", "news", "validation", "farms")

AsOfOption = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="Replay a past date: fetch nothing, and use what was known then."),
]


def run(
    as_of: AsOfOption = None,
    only: Annotated[list[str] | None, typer.Option(metavar="DAG", help="Run just this DAG.")] = None,
    home: HomeOption = None,
) -> None:
    """Run one week through the real DAGs. No server is needed."""
    from pipelines.home import Home
    from pipelines.launch.runs import run_week

    run_week(Home(home), None if as_of is None else past_date(as_of, "--as-of"), only or ())


def train(
    name: Annotated[str, typer.Argument(help="The model to retrain: forecast, news, validation or farms.")],
    model: Annotated[
        list[str] | None, typer.Option(help="A method to try. Default: those in the settings.")
    ] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Try another setting.")
    ] = None,
    promote: Annotated[bool, typer.Option(help="Whether the winner becomes champion.")] = True,
    as_of: AsOfOption = None,
    home: HomeOption = None,
) -> None:
    """Set methods against the champion and the baseline, on the warehouse's data."""
    from pipelines.home import Home

    if name not in TRAINED:
        raise TocsinError(f"There is no model '{name}' to train. Choose from: {', '.join(TRAINED)}.")
    opened = Home(home)
    time = RunTime.freeze(None if as_of is None else past_date(as_of, "--as-of"))
    if name == "validation":
        from pipelines.products.maps import trials

        for result in trials.train_on_request(opened, time, model or (), changes or (), promote):
            print(result)
        return
    if name == "forecast":
        from pipelines.products.forecast.trials import train_on_request

        version = train_on_request(opened, time, model or (), changes or (), promote)
    elif name == "farms":
        from pipelines.products.farms import training

        version = training.train_on_request(opened, time, model or (), changes or (), promote)
    elif as_of is None:
        from pipelines.products.events.training import retrain

        version = retrain(opened, model or (), changes or (), promote)
    else:
        raise TocsinError("--as-of does not apply to news, which always learns from all current labels.")
    print(f"{name} version {version.version}: {version.description}")


def up(home: HomeOption = None) -> None:
    """Start Airflow and MLflow, with the schedule on. Ctrl-C stops both."""
    from pipelines.home import Home
    from pipelines.launch.environment import airflow_url, home_secrets
    from pipelines.launch.servers import serving
    from pipelines.launch.services import mlflow_address
    from pipelines.users import OWNER

    opened = Home(home)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # nohup ignores it.
            signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(opened) as servers:
        print(opened.label("Tocsin is up") + ". Ctrl-C stops it.")
        print(f"  Airflow  {airflow_url(opened)}\n  MLflow   {mlflow_address(opened)}")
        # Anything but a terminal is likely to be a log.
        password = (
            home_secrets(opened)["password"] if sys.stdout.isatty() else f"in {opened.path / 'secrets.json'}"
        )
        print(f"  Login    {OWNER}, password {password}", flush=True)
        servers.watch()
