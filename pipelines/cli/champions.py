"""`tocsin model`: registered versions, and which is champion."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipelines.cli.homes import HomeOption

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

    from pipelines.registry import Registry

app = typer.Typer(help="List, roll back and pin champions.", no_args_is_help=True, rich_markup_mode=None)
Name = Annotated[str, typer.Argument(help="A model from `tocsin model list`.")]


def registry_of(home: Path | None) -> Registry:
    from pipelines.home import Home
    from pipelines.registry import Registry

    return Registry(Home(home))


def print_pin(version: ModelVersion) -> None:
    print(f"{version.name} is pinned to version {version.version}: {version.description}")
    print(f"The next run publishes with it. To end this: tocsin model unpin {version.name}")


@app.command("list")
def list_models(name: Annotated[str | None, typer.Argument()] = None, home: HomeOption = None) -> None:
    """Print each model's champion, or every version of one model."""
    from pipelines.cli.tables import print_records
    from pipelines.upkeep import champions

    print_records("Versions" if name else "Champions", champions.listed(registry_of(home), name))


@app.command()
def rollback(name: Name, home: HomeOption = None) -> None:
    """Go back to the champion before this one, and pin it."""
    from pipelines.upkeep import champions

    print_pin(champions.roll_back(registry_of(home), name))


@app.command()
def pin(name: Name, version: Annotated[int | None, typer.Argument()] = None, home: HomeOption = None) -> None:
    """Make a version champion, or keep the present one, whatever later contests find."""
    from pipelines.upkeep import champions

    print_pin(champions.pin(registry_of(home), name, version))


@app.command()
def unpin(name: Name, home: HomeOption = None) -> None:
    """Let the contest choose again."""
    from pipelines.upkeep import champions

    champions.unpin(registry_of(home), name)
    print(f"{name} is no longer pinned. The next run chooses its champion.")
