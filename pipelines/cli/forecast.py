"""`tocsin forecast` and `tocsin backtest`."""

import datetime as dt
import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from models.forecast import BASELINE, DEFAULT_MODEL, MODELS, require_model
from pipelines.cli.output import require_writable, write_table

if TYPE_CHECKING:
    import pandas as pd

    from models.forecast.options import ForecastOptions

Series = Annotated[
    Path, typer.Argument(help="A source's own file, or a table of date and value (and location, as_of).")
]
Horizons = Annotated[str, typer.Option(help="Weeks after the reference date to forecast.")]
Delay = Annotated[int, typer.Option(help="Weeks by which the series is reported late.")]
MODEL_HELP = f"One of {', '.join(MODELS)}; {DEFAULT_MODEL} if not given."
Models = Annotated[
    list[str] | None, typer.Option(help=f"{MODEL_HELP} If repeated, the first is written and all are shown.")
]
Covariates = Annotated[
    list[Path] | None, typer.Option(help="Weather, Trends, pageviews or any dated table. May be repeated.")
]
History = Annotated[
    list[Path] | None, typer.Option(help="Related series to learn from, read like SERIES. May be repeated.")
]
Places = Annotated[
    Path | None, typer.Option(help="A table with a location column: the places to write, and their codes.")
]
Variable = Annotated[str | None, typer.Option(help="Which column to forecast, if the file has several.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated.")
]
Out = Annotated[Path | None, typer.Option(help="Where to write the quantiles; standard output if not given.")]

COMPARED = {
    "wis": "WIS",
    "coverage_95": "In 95%",
    "rmse": "RMSE",
    "mae": "MAE",
    "mape": "MAPE",
    "correlation": "Corr.",
}


def forecast(
    series: Series,
    horizons: Horizons = "0,1,2,3",
    delay: Delay = 1,
    model: Models = None,
    covariates: Covariates = None,
    history: History = None,
    locations: Places = None,
    variable: Variable = None,
    overrides: Overrides = None,
    out: Out = None,
) -> None:
    """Forecast the weeks after a series ends, as 23 quantiles in the hubverse format."""
    from models.forecast.hubverse import to_hubverse
    from pipelines.products.forecast import files

    options, models = _settle(horizons, delay, overrides, model, out)
    inputs = files.read_inputs(series, covariates or [], variable, _notify, history or [], locations)
    day, lead_days = files.next_reference_date(inputs, options)
    forecasts = files.forecast_dates(inputs, options, models, _progress([day]), _notify, lead_days)
    write_table(to_hubverse(forecasts[models[0]], inputs.target), out)
    if len(models) > 1:
        _show_medians(forecasts, out)


def backtest(
    series: Series,
    start: Annotated[dt.datetime, typer.Option("--from", formats=["%Y-%m-%d"], help="First reference date.")],
    end: Annotated[dt.datetime, typer.Option("--to", formats=["%Y-%m-%d"], help="Last reference date.")],
    horizons: Horizons = "0,1,2,3",
    delay: Delay = 1,
    model: Models = None,
    covariates: Covariates = None,
    history: History = None,
    locations: Places = None,
    variable: Variable = None,
    overrides: Overrides = None,
    out: Out = None,
) -> None:
    """Forecast each past week from what was known then, and compare the models with the baseline."""
    from models.forecast.hubverse import to_hubverse
    from pipelines.products.forecast import files

    options, models = _settle(horizons, delay, overrides, model, out)
    inputs = files.read_inputs(series, covariates or [], variable, _notify, history or [], locations)
    dates = files.reference_dates(inputs, start.date(), end.date())
    compared = list(dict.fromkeys([*models, BASELINE]))
    forecasts = files.forecast_dates(inputs, options, compared, _progress(dates), _notify)
    write_table(to_hubverse(forecasts[models[0]], inputs.target), out)
    _show_scores(files.compare(forecasts, inputs.truth, options.season_threshold), options, out)


def _settle(
    horizons: str, delay: int, overrides: list[str] | None, models: list[str] | None, out: Path | None
) -> tuple["ForecastOptions", list[str]]:
    """Catch mistakes before the long work starts."""
    from models.forecast.options import ForecastOptions
    from pipelines.settings import checked, with_overrides

    require_writable(out)
    options = checked(ForecastOptions, {"horizons": horizons, "delay": delay}, "--")
    names = [require_model(name) for name in dict.fromkeys(models or [DEFAULT_MODEL])]
    return with_overrides(options, overrides or []), names


def _notify(message: str) -> None:
    from rich.console import Console

    Console(stderr=True).print(message, markup=False, highlight=False, soft_wrap=True)


def _progress(dates: list[dt.date]) -> Iterable[dt.date]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(dates, "Forecasting", console=console, transient=True, disable=not console.is_terminal)


def _show_medians(forecasts: dict[str, "pd.DataFrame"], out: Path | None) -> None:
    rows = [
        [name, row.location, f"{row.target_end_date:%Y-%m-%d}", _figure(row.value)]
        for name, table in forecasts.items()
        for row in table[table["level"] == 0.5].itertuples()
    ]
    _show("Medians", ["Model", "Location", "Week ending", "Median"], rows, out)


def _show_scores(scores: "pd.DataFrame", options: "ForecastOptions", out: Path | None) -> None:
    if "rmse" not in scores or scores["rmse"].isna().all():
        _notify("The series has none of the forecast weeks yet, so there is nothing to score.")
        return
    in_season = COMPARED | {"peak_week_difference": "Peak ±"}
    for scope, title, measures in [
        ("", "Whole period", COMPARED),
        ("_season", f"In seasons (four weeks or more above {options.season_threshold:g})", in_season),
    ]:
        rows = [
            [name, str(horizon), *(_figure(row[f"{measure}{scope}_h{horizon}"]) for measure in measures)]
            for horizon in options.horizons
            for name, row in scores.iterrows()
        ]
        if scores[f"rmse{scope}"].notna().any():
            _show(title, ["Model", "Horizon", *measures.values()], rows, out)


def _figure(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.0f}" if abs(value) >= 100 else f"{value:#.3g}"


def _show(title: str, headers: list[str], rows: list[list[str]], out: Path | None) -> None:
    """Tables stay out of standard output when the forecasts go there."""
    from rich.console import Console
    from rich.table import Table

    table = Table(*headers, title=title, box=None, pad_edge=False, title_justify="left")
    for row in rows:
        table.add_row(*row)
    Console(stderr=out is None, markup=False).print(table, "")
