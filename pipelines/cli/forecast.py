"""`tocsin forecast` and `tocsin backtest`."""

import datetime as dt
from pathlib import Path
from typing import Annotated

import typer

from models.forecast import BASELINE, DEFAULT_MODEL, MODELS
from pipelines.cli.homes import HomeOption
from pipelines.cli.output import require_writable, write_table

Series = Annotated[
    Path, typer.Argument(help="A source's own file, or a table of date and value (and location, as_of).")
]
Horizons = Annotated[
    str | None, typer.Option(help="Weeks after the reference date to forecast. Default: 0,1,2,3.")
]
Delay = Annotated[int | None, typer.Option(help="Weeks by which the series is reported late. Default: 1.")]
MODEL_HELP = f"One of {', '.join(MODELS)}, or your own; {DEFAULT_MODEL} if not given."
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
Probabilities = Annotated[
    Path | None,
    typer.Option(help="Where to write the chances of a rise, of an epidemic week and of the peak."),
]
Hub = Annotated[
    bool,
    typer.Option("--hub", help="Write for the FluSight hub. If --out is a folder, a file for each date."),
]
Scores = Annotated[Path | None, typer.Option(help="Where to write the scores by place and horizon.")]


def forecast(
    series: Series,
    horizons: Horizons = None,
    delay: Delay = None,
    model: Models = None,
    covariates: Covariates = None,
    history: History = None,
    locations: Places = None,
    variable: Variable = None,
    overrides: Overrides = None,
    out: Out = None,
    probabilities: Probabilities = None,
    hub: Hub = False,
    home: HomeOption = None,
) -> None:
    """Forecast the weeks after a series ends, as 23 quantiles in the hubverse format."""
    from pipelines.cli import forecast_job as job
    from pipelines.cli.forecast_report import notify, show_medians
    from pipelines.products.forecast import files

    outputs, opened = job.Outputs(out, probabilities, hub), job.optional_home(home)
    options = job.settled_options(opened, horizons, delay, overrides or [])
    models = job.settled_models(opened, model or [], options, own_join=False)
    inputs = files.read_inputs(series, covariates or [], variable, notify, history or [], locations)
    day, lead_days = files.next_reference_date(inputs, options)
    forecasts = job.forecast_and_write(inputs, options, models, [day], outputs, lead_days)
    if len(models) > 1:
        show_medians(forecasts, to_stderr=out is None)


def backtest(
    series: Series,
    start: Annotated[dt.datetime, typer.Option("--from", formats=["%Y-%m-%d"], help="First reference date.")],
    end: Annotated[dt.datetime, typer.Option("--to", formats=["%Y-%m-%d"], help="Last reference date.")],
    horizons: Horizons = None,
    delay: Delay = None,
    model: Models = None,
    covariates: Covariates = None,
    history: History = None,
    locations: Places = None,
    variable: Variable = None,
    overrides: Overrides = None,
    out: Out = None,
    probabilities: Probabilities = None,
    hub: Hub = False,
    scores: Scores = None,
    home: HomeOption = None,
) -> None:
    """Forecast each past week from what was known then, and compare the models with the baseline.

    With a home, its forecast settings and own models are used, and the scores are logged to its MLflow.
    """
    from models.forecast.comparison import scored_together, summarise
    from pipelines.cli import forecast_job as job
    from pipelines.cli.forecast_report import notify, show_scores
    from pipelines.products.forecast import files

    require_writable(scores)
    outputs, opened = job.Outputs(out, probabilities, hub), job.optional_home(home)
    options = job.settled_options(opened, horizons, delay, overrides or [])
    models = job.settled_models(opened, model or [], options, own_join=True) | {BASELINE: BASELINE}
    inputs = files.read_inputs(series, covariates or [], variable, notify, history or [], locations)
    dates = files.reference_dates(inputs, start.date(), end.date())
    forecasts = job.forecast_and_write(inputs, options, models, dates, outputs)

    scored = scored_together(forecasts, inputs.truth)
    if len({len(table) for table in forecasts.values()}) > 1:
        notify("Not every model forecast every date and place. The scores cover only those that all did.")
    if scores:
        write_table(summarise(scored, ["location", "horizon"]), scores)
    if scored.empty:
        notify("The series has none of the forecast weeks yet, so there is nothing to score.")
        return
    show_scores(scored, to_stderr=out is None)
    if opened:
        from pipelines.products.forecast.backtests import EXPERIMENT, log_backtest

        log_backtest(opened, series.name, inputs, options, forecasts, scored)
        notify(f"Logged to MLflow, in the experiment {EXPERIMENT}.")
