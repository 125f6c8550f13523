"""The `tocsin` command. Each command imports what it needs when it runs, which keeps `--help` quick."""

import logging
import os
import sys

import typer

from models.errors import TocsinError
from pipelines.cli import (
    alerts,
    champions,
    data,
    extract,
    farms,
    forecast,
    homes,
    quarantine,
    running,
    services,
    upkeep,
    users,
    wiki,
)
from pipelines.cli.map import risk_map
from pipelines.garbage import collect_garbage_seldom
from pipelines.outcomes import without_logins

app = typer.Typer(
    help="Tocsin: a weekly pipeline for epidemic intelligence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(homes.demo)
app.command()(homes.init)
app.command("import")(data.import_files)
app.command()(data.retract)
app.command()(running.run)
app.command()(running.train)
app.command()(running.up)
app.command()(homes.status)
app.command()(data.export)
app.command()(forecast.forecast)
app.command()(forecast.backtest)
app.command()(extract.extract)
app.command()(wiki.wiki)
app.command()(farms.trace)
app.command()(farms.farm_risk)
app.command("map")(risk_map)
app.command()(alerts.alerts)
app.command()(upkeep.backup)
app.command()(upkeep.restore)
app.command()(upkeep.rebuild)
app.command()(upkeep.prune)
app.command()(upkeep.migrate)
app.command(context_settings=services.PASS_ON)(services.airflow)
app.command()(services.serve)
app.add_typer(users.app, name="user")
app.add_typer(champions.app, name="model")
app.add_typer(quarantine.app, name="quarantine")


@app.callback()
def choose_home(home: homes.HomeOption = None) -> None:
    if home is not None:
        os.environ["TOCSIN_HOME"] = str(home)


class Progress(logging.StreamHandler):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "" if record.levelno <= logging.INFO else f"{record.levelname.capitalize()}: "
        return prefix + record.getMessage()


def main() -> None:
    collect_garbage_seldom()
    for name in ("pipelines", "models"):
        logger = logging.getLogger(name)
        logger.setLevel(logging.INFO)
        logger.handlers = [Progress()]
        logger.propagate = False
    try:
        app()
    except Exception as error:
        # MLflow and SQLAlchemy are too slow to import only to name their errors.
        is_store = type(error).__module__ in ("mlflow.exceptions", "sqlalchemy.exc")
        if not is_store and not isinstance(error, TocsinError | OSError):
            raise
        sys.exit(f"Error: {' '.join(without_logins(str(getattr(error, 'orig', error))).split())}")
