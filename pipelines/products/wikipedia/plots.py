"""The error of each version of a series over time, as a picture and as an MLflow run."""

import math

import mlflow
import pandas as pd
import sqlalchemy as sa
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from pipelines.home import Home
from pipelines.outcomes import NothingToDo
from pipelines.products.wikipedia import PRODUCT
from pipelines.registry import Registry
from pipelines.tracking import log_results
from pipelines.warehouse.database import read_frame
from pipelines.warehouse.editions import carried_in
from pipelines.warehouse.schema import editions, series_error_rows

SERIES = ["article", "place", "measure", "origin"]
MOST_PANELS, COLUMNS = 12, 3
# Widths differ, so that lines which coincide can all be seen.
PENS = {"cases": ("tab:blue", 3), "deaths": ("tab:red", 1.6), "hospitalised": ("tab:green", 0.8)}
LINES = {"table": "-", "chart": "--", "infobox": "-.", "prose": ":"}
EXPERIMENT_NOTE = (
    "Each run is one edition of `outbreak_series`. Its plots show how far each version of an article's "
    "running totals was from the official ones. A spike is a bad edit."
)


def error_plot(errors: pd.DataFrame, title: str) -> Figure:
    """A panel for each of the places with most versions. On a linear scale a vandal would dwarf all."""
    panels = errors.groupby(["article", "place"]).size().nlargest(MOST_PANELS).index
    columns = min(COLUMNS, len(panels))
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(max(7, 4.5 * columns), 1 + 3 * rows), layout="constrained")
    lines = {}
    for number, (article, place) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        own = errors[(errors["article"] == article) & (errors["place"] == place)]
        for (measure, origin), series in own.sort_values("revised_at").groupby(["measure", "origin"]):
            style, (colour, width) = f".{LINES[origin]}", PENS[measure]
            (line,) = axes.step(series["revised_at"], series["rmse"], style, where="post", c=colour, lw=width)
            lines[f"{measure}, {origin}"] = line
        name = place if errors["article"].nunique() == 1 else f"{place} ({article[:36]})"
        axes.set_yscale("symlog", linthresh=1)
        axes.set(title=name.replace("$", ""), ylim=(-0.2, max(10, 2 * own["rmse"].max())))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    figure.suptitle(title.replace("$", ""))
    figure.supxlabel("Time of the revision")
    figure.supylabel("RMSE against the official totals (people)")
    figure.legend(lines.values(), lines, loc="outside right upper")
    return figure


def log_errors(home: Home, edition_id: int) -> None:
    """Once for each edition, however often it is asked."""
    with home.warehouse.reading() as connection:
        edition = connection.execute(sa.select(editions).filter_by(id=edition_id)).one()
        errors = read_frame(connection, carried_in(series_error_rows, edition_id)).dropna(subset="revised_at")
    if errors.empty:
        raise NothingToDo("No official totals overlap the history of an article.")
    registry = Registry(home)
    with home.lock(PRODUCT):
        experiment = registry.experiment(PRODUCT, EXPERIMENT_NOTE)
        same = f"tags.key = '{edition.digest}' AND attributes.status = 'FINISHED'"
        if registry.client.search_runs([experiment], same):
            return
        newest = errors.sort_values(["revised_at", "revision"]).drop_duplicates(SERIES, keep="last")
        metrics = newest.groupby("measure")["rmse"].mean().add_prefix("rmse_").to_dict()
        figures = {
            f"rmse_{number}": error_plot(own, home.label(str(article)))
            for number, (article, own) in enumerate(errors.groupby("article"), 1)
        }
        data = "simulated" if home.settings.simulated else "real"
        tags = {"as_of": str(edition.as_of), "key": edition.digest, "data": data}
        with mlflow.start_run(experiment_id=experiment, run_name=home.label(str(edition.as_of)), tags=tags):
            mlflow.log_params({"edition": edition_id, "model_version": edition.model_version})
            log_results(metrics, figures)
