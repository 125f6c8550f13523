"""A backtest's record in MLflow: a parent run with the tables, and a child with each model's scores."""

from collections.abc import Mapping

import mlflow
import pandas as pd

from models.forecast import BASELINE
from models.forecast.comparison import summarise
from models.forecast.options import ForecastOptions
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.products.forecast import plots
from pipelines.products.forecast.files import Inputs
from pipelines.registry import Registry
from pipelines.tracking import log_results

EXPERIMENT = "forecast_backtests"
NOTE = "Each parent run is one `tocsin backtest`. Open it (+) to see the models, all scored on the same rows."


def log_backtest(
    home: Home,
    name: str,
    inputs: Inputs,
    options: ForecastOptions,
    forecasts: Mapping[str, pd.DataFrame],
    scored: pd.DataFrame,
) -> None:
    experiment = Registry(home).experiment(EXPERIMENT, NOTE)
    dates = forecasts[BASELINE]["reference_date"]
    period = f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
    params = options.as_params() | {
        "series": name,
        "held_out": f"reference dates {period}",
        "data_digest": digest_of(inputs.series, inputs.covariates, inputs.history),
    }
    overall, by_horizon = summarise(scored, []), summarise(scored, ["horizon"])
    tables = {
        "overall": overall,
        "by_horizon": by_horizon,
        "by_place": summarise(scored, ["location", "horizon"]),
    }
    with mlflow.start_run(experiment_id=experiment, run_name=home.label(f"{name}, {period}")):
        mlflow.log_params(params)
        for title, table in tables.items():
            mlflow.log_text(table.to_csv(index=False), f"scores_{title}.csv")
        for model, metrics in overall.set_index("model").to_dict("index").items():
            each = by_horizon[by_horizon["model"] == model].drop(columns="model").set_index("horizon")
            metrics |= {f"{measure}_h{horizon}": value for (horizon, measure), value in each.stack().items()}
            chart = plots.backtest_chart(
                inputs.truth, forecasts[model], inputs.target, home.label(f"{model}: {name}, {period}")
            )
            with mlflow.start_run(experiment_id=experiment, run_name=home.label(model), nested=True):
                mlflow.log_params({"method": model, **params})
                log_results(metrics, {"forecast": chart})
