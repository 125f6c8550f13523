"""Commands that look after a home: backup, restore, rebuild, prune and migrate."""

import datetime as dt
import logging
from pathlib import Path
from typing import Annotated

import typer

from pipelines.cli.homes import HomeOption
from pipelines.cli.output import require_folder

log = logging.getLogger(__name__)


def backup(
    file: Annotated[Path, typer.Argument(help="The .zip file to write.")], home: HomeOption = None
) -> None:
    """Write the home to one file. Runs may go on meanwhile."""
    from pipelines.home import Home
    from pipelines.upkeep.backup import back_up, stores_elsewhere

    require_folder(file)
    opened = Home(home)
    back_up(opened, file)
    print(f"Wrote {file}, {file.stat().st_size / 1e6:,.1f} MB. It holds the home's secrets.")
    if elsewhere := stores_elsewhere(opened):
        log.warning("It lacks what is kept outside the home. Back up %s too.", ", ".join(elsewhere))


def restore(
    file: Annotated[Path, typer.Argument(help="From `tocsin backup`.")], home: HomeOption = None
) -> None:
    """Make a home from a backup, in a folder that is new or empty."""
    from pipelines.home import Home
    from pipelines.upkeep import backup

    print(f"Restored {(folder := backup.restore(file, home))}.")
    backup.take_in_later_loads(restored := Home(folder))
    if elsewhere := backup.stores_elsewhere(restored):
        log.warning(
            "Its settings still name the original's %s. Check them before any other command.",
            ", ".join(elsewhere),
        )


def rebuild(
    skip: Annotated[
        list[int] | None,
        typer.Option(metavar="LOAD", max=2**31 - 1, help="Retract a load that cannot be read."),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Work out the warehouse's inputs again from the archive. Published results are left as they are."""
    from pipelines.home import Home
    from pipelines.upkeep import rebuild

    print(f"Rebuilt the warehouse from {rebuild.rebuild(Home(home), skip or ()):,} loads.")


def prune(
    weeks: Annotated[int, typer.Option(min=1, max=5200, help="Keep everything newer than this.")] = 26,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    home: HomeOption = None,
) -> None:
    """Delete old runs, model versions and logs, except those that published results rest on."""
    from pipelines import clock
    from pipelines.home import Home
    from pipelines.upkeep.prune import clean_airflow, delete_surplus, find_surplus

    opened, before = Home(home), clock.now() - dt.timedelta(weeks=weeks)
    surplus = find_surplus(opened, before)
    if not dry_run:
        delete_surplus(opened, surplus)
        clean_airflow(opened, before)
    for version in surplus.versions:
        print(f"{version.name} version {version.version}")
    counts = f"{len(surplus.versions):,} model versions, {len(surplus.runs):,} MLflow runs"
    print(
        f"{'Would delete' if dry_run else 'Deleted'}, from before {before:%Y-%m-%d}: {counts}, "
        f"{len(surplus.files):,} files, and Airflow's runs."
    )


def migrate(home: HomeOption = None) -> None:
    """After an upgrade, bring the databases of the warehouse, Airflow and MLflow up to date."""
    from pipelines.home import Home
    from pipelines.upkeep import migrate

    migrate.migrate(Home(home))
    print("The databases are up to date.")
