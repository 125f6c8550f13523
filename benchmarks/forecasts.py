"""The default forecaster beside its peers, through the commands that users run.

Usage: python -m benchmarks.forecast_accuracy DATA, where DATA holds forecast/series and so on.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.tables import print_table

FLUSIGHT = "flusight/vintages.csv.gz --history series/us_ilinet_1997_2023.csv"
LOCATIONS = "--locations flusight/hub/locations.csv"
WEATHER = " ".join(
    f"--covariates hko_weather/{name}"
    for name in (
        *(f"daily_HKO_{code}_ALL.csv" for code in ("MSLP", "RF", "RH")),
        "temperature_1997_2024.csv.gz",
    )
)
TRENDS = "--covariates hk_trends/query_trend_2020_2025.csv"
HISTORY = "--history series/hk_iliplus_1998_2019.csv"

# Each series' options, its first and last target week, and the inputs that are added in turn.
SERIES = {
    "hk_gopc_2012_2015.csv": (
        "--from 2014-01-11 --to 2015-01-17 --horizons 1,2 --delay 2",
        ("2014-01-25", "2015-01-24"),
        {"nothing": "", "history": HISTORY, "weather": WEATHER, "weather, history": f"{WEATHER} {HISTORY}"},
    ),
    "hk_gopc_2019_2025.csv": (
        "--from 2023-03-04 --to 2025-03-08 --horizons 1,2 --delay 2",
        ("2023-03-18", "2025-03-15"),
        {"nothing": "", "history": HISTORY, "Trends": TRENDS, "weather, Trends": f"{WEATHER} {TRENDS}"},
    ),
    "us_wili_2004_2015.csv": (
        "--from 2010-05-22 --to 2015-07-11 --horizons 0 --delay 1",
        ("2010-05-22", "2015-07-11"),
        {"nothing": "", "Trends": "--covariates us_argo/GTdata.csv"},
    ),
}


def tocsin(folder: Path, arguments: str) -> tuple[pd.DataFrame, float]:
    """Return a command's quantiles, and its seconds with start-up."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out.csv"
        command = [str(Path(sys.executable).with_name("tocsin")), *arguments.split(), "--out", str(out)]
        start = time.perf_counter()
        subprocess.run(
            command, cwd=folder, env=os.environ | {"TOCSIN_HOME": scratch}, check=True, capture_output=True
        )
        return pd.read_csv(out, dtype={"location": str}), time.perf_counter() - start


def print_flusight(folder: Path) -> None:
    """Scored as the hub's table is: on the tasks of its baseline, without the nation."""
    forecasts, seconds = tocsin(folder, f"backtest {FLUSIGHT} {LOCATIONS} --from 2023-10-14 --to 2025-05-31")
    peers = pd.read_csv(folder / "flusight/peer_scores.csv.gz", dtype={"location": str})
    task = ["reference_date", "location", "horizon"]
    tasks = peers.query("model == 'FluSight-baseline' and location != 'US'").set_index(task)
    quantiles = forecasts.pivot(index=task, columns="output_type_id", values="value").loc[tasks.index]
    over = quantiles.sub(tasks["truth"], axis="index")
    scores = tasks.assign(
        ours=(2 * ((over > 0) - quantiles.columns.to_numpy()) * over).mean(axis="columns"),
        in_50=(over[0.25] <= 0) & (over[0.75] >= 0),
        in_95=(over[0.025] <= 0) & (over[0.975] >= 0),
    )
    board = pd.read_csv(folder / "flusight/leaderboard.csv")
    rows = []
    for season, part in scores.groupby("season"):
        entries = board[board["season"] == season].set_index("model").sort_values("rel_wis")
        shown = entries.loc[list(dict.fromkeys([entries.index[0], "UMass-flusion", "FluSight-ensemble"]))]
        ours = [part["ours"].sum() / part["wis"].sum(), part["in_50"].mean(), part["in_95"].mean()]
        for name, figures in [("Tocsin", ours), *shown[["rel_wis", "cov50", "cov95"]].iterrows()]:
            rows.append([str(season), name, *(f"{figure:.3f}" for figure in figures)])
    print_table(["Season", "Model", "WIS ÷ baseline", "In 50%", "In 95%"], rows)
    _, one_week = tocsin(folder, f"forecast {FLUSIGHT} {LOCATIONS}")
    print(f"Both seasons: {seconds:.0f} s. One week: {one_week:.0f} s\n")


def rmse_by_horizon(forecasts: pd.DataFrame, truth: pd.Series) -> pd.Series:
    medians = forecasts[forecasts["output_type_id"] == 0.5]
    errors = medians["value"] - medians["target_end_date"].map(truth)
    return (errors**2).groupby(medians["horizon"]).mean() ** 0.5


def print_series(folder: Path) -> None:
    rows = []
    for name, (options, (first, last), additions) in SERIES.items():
        truth = pd.read_csv(folder / "series" / name, index_col="date")["value"].loc[first:last]
        backtest = f"backtest series/{name} {options}"
        naive = rmse_by_horizon(tocsin(folder, f"{backtest} --model persistence")[0], truth)
        for label, addition in additions.items():
            forecasts, seconds = tocsin(folder, f"{backtest} {addition}")
            rmse = rmse_by_horizon(forecasts, truth)
            figures = [" / ".join(f"{value:.3f}" for value in column) for column in (rmse, rmse / naive)]
            rows.append([name, label, *figures, f"{seconds:.0f}"])
    print_table(["Series", "Added", "RMSE", "÷ persistence", "Seconds"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data / "forecast"
    print_flusight(data)
    print_series(data)
