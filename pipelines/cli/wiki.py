"""`tocsin wiki`: series from files of Wikipedia's revisions alone."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from models.errors import TocsinError
from pipelines.cli.homes import HomeOption
from pipelines.cli.output import require_named, require_writable, write_table

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

COLUMNS = ["article", "revision", "place", "date", "measure", "basis", "value", "origin", "flag"]
ERROR_COLUMNS = ["article", "revision", "revised_at", "place", "measure", "origin", "days", "rmse"]


def wiki(
    files: Annotated[list[Path], typer.Argument(help="Wikitext, API JSON or Special:Export XML.")],
    out: Annotated[Path | None, typer.Option(help="The file to write. Default: standard output.")] = None,
    daily: Annotated[bool, typer.Option("--daily", help="Only the current series, filled in.")] = False,
    official: Annotated[Path | None, typer.Option(help="Official totals to score against.")] = None,
    errors: Annotated[Path | None, typer.Option(help="A file for the RMSE of each version.")] = None,
    plot: Annotated[Path | None, typer.Option(help="A .png file for the RMSE over time.")] = None,
    sentences: Annotated[Path | None, typer.Option(help="A .jsonl file for sentences to label.")] = None,
    home: HomeOption = None,
) -> None:
    """Read dated counts of cases, deaths and hospitalisations from the history of Wikipedia articles."""
    from pipelines.home import Home

    opened = Home(home)
    if bool(official) != bool(errors or plot):
        raise TocsinError("--official goes with --errors or --plot, and they with it.")
    check_destinations([*files, official], [out, errors], {".png": plot, ".jsonl": sentences})

    from pipelines.products.events.training import champion_version
    from pipelines.products.wikipedia.files import draft_labels, read_articles, read_official
    from pipelines.products.wikipedia.model import load_model
    from pipelines.products.wikipedia.series import joined, results_of

    # Before the model, which may have to be trained.
    totals = read_official(official, opened.settings.quality.max_bad_share)
    articles, texts = read_articles(files, opened.settings.quality.max_bad_share)
    model, parts = load_model(opened, champion_version(opened)), []
    for article in articles:
        edits = list(model.article_reader(article.today).edits(article.revisions(texts)))
        parts.append(results_of(article, edits, texts, model.reader, totals))
        if parts[-1].history.empty:
            log.warning("No figures were found in '%s'.", article.name)
    results = joined(parts)

    rows = results.daily[[*COLUMNS, "interpolated"]] if daily else results.history[COLUMNS]
    write_table(rows.assign(date=rows["date"].dt.strftime("%Y-%m-%d")), out)
    if sentences:
        with sentences.open("w", encoding="utf-8") as stream:
            for labelled in (each for article in articles for each in draft_labels(article, texts, model)):
                print(labelled.model_dump_json(exclude_unset=True), file=stream)
    if official:
        write_errors(results.errors, official, errors, plot)


def check_destinations(
    read: list[Path | None], tables: list[Path | None], by_suffix: dict[str, Path | None]
) -> None:
    for table in tables:
        require_writable(table)
    for suffix, path in by_suffix.items():
        require_named(path, suffix)
    taken = {path.resolve() for path in read if path}
    for path in filter(None, [*tables, *by_suffix.values()]):
        if path.resolve() in taken:
            raise TocsinError(f"{path} is already read or written by this command. Name another file.")
        taken.add(path.resolve())


def write_errors(rows: pd.DataFrame, official: Path, errors: Path | None, plot: Path | None) -> None:
    from pipelines.products.wikipedia.plots import error_plot

    if rows.empty:
        raise TocsinError(f"{official} shares no disease, place and days with the articles' running totals.")
    if errors:
        write_table(rows[ERROR_COLUMNS], errors)
    if plot:
        timed = rows.dropna(subset="revised_at")
        if timed.empty:
            raise TocsinError("--plot needs revisions with their times, which bare wikitext lacks.")
        error_plot(timed, "; ".join(timed["article"].unique())[:100]).savefig(plot)
