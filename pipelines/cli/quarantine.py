"""`tocsin quarantine`: the rows that the checks held back."""

from typing import Annotated

import typer

from models.errors import TocsinError
from pipelines.cli.homes import HomeOption

app = typer.Typer(help="List and release quarantined rows.", no_args_is_help=True, rich_markup_mode=None)
LoadOption = Annotated[int | None, typer.Option(max=2**31 - 1, help="Those of one load.")]
MOST_SHOWN = 200


@app.command("list")
def list_rows(
    source: Annotated[str | None, typer.Option(help="Those of one source.")] = None,
    load: LoadOption = None,
    home: HomeOption = None,
) -> None:
    """Print the newest rows in quarantine, each with its id and reason."""
    from pipelines.cli.tables import as_records, print_records
    from pipelines.home import Home
    from pipelines.upkeep.quarantine import held_cells

    opened = Home(home)
    with opened.warehouse.reading() as connection:
        cells = held_cells(connection, source, load)
    print_records(opened.label("In quarantine"), as_records(cells.tail(MOST_SHOWN)))
    if len(cells) > MOST_SHOWN:
        print(f"\nThe newest {MOST_SHOWN} of {len(cells):,}. `tocsin export quarantine` gives them all.")


@app.command()
def release(
    ids: Annotated[list[int] | None, typer.Argument(help="From `tocsin quarantine list`.")] = None,
    load: LoadOption = None,
    home: HomeOption = None,
) -> None:
    """Store rows that are right after all. Retracting the new load undoes it."""
    from pipelines.home import Home
    from pipelines.upkeep import quarantine

    if bool(ids) == (load is not None):
        raise TocsinError("Name the rows to release by their ids, or all of one load's with --load.")
    loads = quarantine.release(Home(home), ids or (), load)
    print(f"Released as load {', '.join(map(str, loads))}. The next run publishes with them.")
