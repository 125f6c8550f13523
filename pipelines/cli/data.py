"""Commands that move data in and out of the warehouse."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from models.errors import TocsinError
from pipelines.cli.homes import HomeOption
from pipelines.cli.output import require_folder, write_table
from pipelines.sources import SOURCES, load_source

log = logging.getLogger(__name__)


def import_files(
    source: Annotated[str, typer.Argument(help=f"One of: {', '.join(SOURCES)}.")],
    files: Annotated[list[Path], typer.Argument(help="The source's own downloads, tables or documents.")],
    known_at: Annotated[
        str | None, typer.Option(metavar="DATE", help="When the files were released.")
    ] = None,
    variable: Annotated[str | None, typer.Option(help="A name for the files' one variable.")] = None,
    home: HomeOption = None,
) -> None:
    """Archive, check and store files."""
    from pipelines.clock import now, past_date
    from pipelines.home import Home
    from pipelines.ingest import ingest
    from pipelines.sources.disk import read_file

    opened = Home(home)
    load_source(source)
    day = None if known_at is None else past_date(known_at, "--known-at")
    refused, start = 0, now()
    for path in files:
        try:
            ingest(opened, source, read_file(path), day, batch_start=start, variable=variable)
        except TocsinError as error:
            if len(files) == 1:
                raise
            log.error("%s", error)
            refused += 1
    if refused:
        raise TocsinError(f"{refused} of {len(files)} files were refused.")


def retract(
    load: Annotated[int, typer.Argument(max=2**31 - 1, help="Its number, from `tocsin export loads`.")],
    home: HomeOption = None,
) -> None:
    """Withdraw a wrong load. The next run publishes a corrected edition."""
    from pipelines.home import Home
    from pipelines.journal import changing_loads
    from pipelines.warehouse import loads

    with changing_loads(Home(home)) as connection:
        withdrawn = loads.retract(connection, load)
    print(f"Retracted load {load}, {withdrawn.name}. The next run publishes without it.")


def export(
    view: Annotated[
        str,
        typer.Argument(
            help="forecasts, forecast_scores, events, event_reports, outbreak_series (also with _history, "
            "_daily or _errors), occurrences, review_queue, reviewers, risk_maps, risk_map_files (or "
            "_influence, _effects), farm_risk, farm_cases, farm_contacts, attack_rates, source_health, "
            "loads, quarantine, a source's name, "
            "flusight for the current forecast as a file for that hub, or map for a .tif or .png file."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(help="A .csv, .xlsx, .jsonl or .parquet file; for farms also .geojson.")
    ] = None,
    current: Annotated[bool, typer.Option("--current", help="Only a view's newest date.")] = False,
    disease: Annotated[str | None, typer.Option(help="Which disease's map.")] = None,
    home: HomeOption = None,
) -> None:
    """Print a published view, or a model's input table, as CSV."""
    from pipelines.home import Home
    from pipelines.warehouse.exports import read_current, read_export

    if disease and view != "map":
        raise TocsinError("--disease goes only with `tocsin export map`.")
    if view == "map":
        from pipelines.products.maps.files import current_file

        if out is None:
            raise TocsinError("Name the map's file with --out.")
        require_folder(out)
        out.write_bytes(current_file(Home(home), disease, out.suffix.lower()))
    elif view == "flusight":
        from pipelines.products.forecast.submission import current_submission

        write_table(current_submission(Home(home)), out)
    elif out and out.suffix.lower() == ".geojson":
        from pipelines.products.farms.places import current_geojson

        require_folder(out)
        out.write_text(current_geojson(Home(home), view), encoding="utf-8")
    else:
        write_table((read_current if current else read_export)(Home(home).warehouse, view), out)
