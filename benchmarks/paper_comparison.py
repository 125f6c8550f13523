"""The paper's Tables 1 and 2 on two Hong Kong series.

Usage: python -m benchmarks.paper_comparison DATA, where DATA holds forecast/series and so on.
"""

import argparse
import datetime as dt
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.tables import print_table
from models.forecast.comparison import on_shared_rows
from models.forecast.metrics import score, scored_rows, season_peaks
from models.forecast.options import ForecastOptions, Threshold
from pipelines.products.forecast import files

OPTIONS = ForecastOptions(horizons=(1, 2), delay=2, season_threshold=5.0)
MODELS = ["persistence", "glm", "lasso", "arima", "fnn", "bma"]
MEASURES = {
    "rmse": ("RMSE", ".2f"),
    "mape": ("MAPE", ".1%"),
    "mae": ("MAE", ".2f"),
    "correlation": ("Corr.", ".2f"),
}
notify = partial(print, file=sys.stderr)


@dataclass(frozen=True)
class Period:
    series: str
    covariates: list[str]
    first_target: dt.date
    last_target: dt.date

    def read(self, folder: Path) -> tuple[files.Inputs, list[dt.date]]:
        paths = [path for pattern in self.covariates for path in sorted(folder.glob(pattern))]
        inputs = files.read_inputs(folder / "series" / self.series, paths, None, notify)
        start = self.first_target - dt.timedelta(weeks=max(OPTIONS.horizons))
        end = self.last_target - dt.timedelta(weeks=min(OPTIONS.horizons))
        return inputs, files.reference_dates(inputs, start, end)


PERIODS = [
    Period("hk_gopc_2012_2015.csv", ["hko_weather/*.csv"], dt.date(2014, 1, 25), dt.date(2015, 1, 24)),
    Period(
        "hk_gopc_2019_2025.csv",
        ["hko_weather/daily_*.csv", "hko_weather/temperature_*", "hk_trends/*.csv"],
        dt.date(2023, 3, 18),
        dt.date(2025, 3, 15),
    ),
]


def compare(forecasts: dict[str, pd.DataFrame], truth: pd.DataFrame, threshold: Threshold) -> pd.DataFrame:
    """A row of the paper's measures for each model, on the dates and places that all of them forecast."""
    shared = on_shared_rows(forecasts)
    return pd.DataFrame({model: score(table, truth, threshold) for model, table in shared.items()}).T


def print_accuracy(scores: pd.DataFrame) -> None:
    labels = [label for label, _ in MEASURES.values()]
    rows = [
        [str(horizon), model]
        + [
            format(row[f"{name}{scope}_h{horizon}"], style)
            for scope in ("", "_season")
            for name, (_, style) in MEASURES.items()
        ]
        + [f"{row[f'wis_h{horizon}']:.2f}", f"{row[f'coverage_95_h{horizon}']:.2f}"]
        for horizon in OPTIONS.horizons
        for model, row in scores.iterrows()
    ]
    print_table(
        ["Horizon", "Model", *labels, *(f"Season {label}" for label in labels), "WIS", "In 95%"], rows
    )


def print_peaks(forecasts: dict[str, pd.DataFrame], truth: pd.DataFrame) -> None:
    peaks = pd.DataFrame(
        {
            model: season_peaks(scored_rows(table, truth, OPTIONS.season_threshold)).droplevel("location")
            for model, table in forecasts.items()
        }
    )
    rows = []
    for horizon, part in peaks.groupby("horizon"):
        named = {f"{season:%Y-%m-%d}": row for (_, season), row in part.iterrows()} | {"mean": part.mean()}
        rows += [[str(horizon), name, *(f"{weeks:.3g}" for weeks in row)] for name, row in named.items()]
    print_table(["Horizon", "Season from", *peaks], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "forecast"
    for period in PERIODS:
        inputs, dates = period.read(folder)
        forecasts = {
            model: table[table["target_end_date"].dt.date.between(period.first_target, period.last_target)]
            for model, table in files.forecast_dates(inputs, OPTIONS, MODELS, dates, notify).items()
        }
        print(f"### {period.series}, weeks ending {period.first_target} to {period.last_target}\n")
        print_accuracy(compare(forecasts, inputs.truth, OPTIONS.season_threshold))
        print_peaks(forecasts, inputs.truth)


if __name__ == "__main__":
    main()
