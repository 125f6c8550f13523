"""How well the probabilities of a rise, of an epidemic week and of the peak hold.

Usage: python -m benchmarks.forecast_chances DATA, where DATA holds forecast/series and so on.
"""

import argparse
import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import print_table
from models.forecast import DEFAULT_MODEL
from models.forecast.options import ForecastOptions
from pipelines.products.forecast import files

OPTIONS = ForecastOptions()
PERIODS = {
    "ILINet's ten regions": ("us_ilinet_1997_2023.csv", "Region", dt.date(2016, 8, 6), dt.date(2019, 6, 29)),
    "Hong Kong ILI+": ("hk_iliplus_1998_2019.csv", "all", dt.date(2015, 10, 3), dt.date(2018, 9, 29)),
}


def brier(chances: pd.Series, happened: pd.Series) -> str:
    """Beside the score of always giving the period's own rate."""
    return f"{((chances - happened) ** 2).mean():.3f} against {happened.var(ddof=0):.3f}"


def weekly_scores(rows: pd.DataFrame, truth: pd.Series) -> list[str]:
    key = ["location", "reference_date"]
    chances = rows[rows["output_type"] == "probability"].set_index(key)
    observed = truth.reindex(
        list(zip(chances.index.get_level_values(0), chances["target_end_date"], strict=True))
    )
    chances = chances.assign(
        observed=observed.to_numpy(),
        rise=truth.groupby("location").shift(OPTIONS.delay).rename_axis(key).reindex(chances.index),
        above_threshold=rows[rows["output_type"] == "threshold"]
        .set_index(key)["value"]
        .reindex(chances.index),
    )
    parts = {name: chances[chances["output_type_id"] == name] for name in ("rise", "above_threshold")}
    return [brier(part["value"], part["observed"] > part[name]) for name, part in parts.items()]


def peak_score(rows: pd.DataFrame, truth: pd.Series) -> str:
    """The mean log chance of the true peak while it is to come, beside a uniform guess."""
    scores = []
    for (place, day), pmf in rows[rows["output_type"] == "pmf"].groupby(["location", "reference_date"]):
        chances = pmf["value"].set_axis(pd.to_datetime(pmf["output_type_id"]))
        peak = truth[place].reindex(chances.index).idxmax()
        if peak >= day:
            scores.append(np.log([chances[peak], 1 / (chances.index >= day).sum()]))
    return "{:.2f} against {:.2f}".format(*np.mean(scores, axis=0))


def score_period(folder: Path, name: str, prefix: str, start: dt.date, end: dt.date) -> list[str]:
    read = files.read_inputs(folder / name, [], None, print)
    series = read.series[read.series["location"].str.startswith(prefix)]
    inputs = files.Inputs(series, read.covariates, read.history, sorted(set(series["location"])))
    dates = files.reference_dates(inputs, start, end)
    forecasts = files.forecast_dates(inputs, OPTIONS, [DEFAULT_MODEL], dates, print)[DEFAULT_MODEL]
    rows = files.outlooks(inputs, OPTIONS, forecasts, lead_days=0)
    truth = inputs.truth.set_index(["location", "date"])["value"].sort_index()
    return [f"{start} to {end}", *weekly_scores(rows, truth), peak_score(rows, truth)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data / "forecast" / "series"
    print_table(
        ["Series", "Reference dates", "Rise, Brier", "Above threshold, Brier", "Peak, log score"],
        [[label, *score_period(data, *period)] for label, period in PERIODS.items()],
    )
