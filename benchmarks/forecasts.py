"""The default forecaster on real series, through the commands that users run.

Usage: python -m benchmarks.forecasts DATA, for what each covariate adds to the single series.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench, Figures
from benchmarks.commands import Cost
from benchmarks.tables import print_table

SEASONS = {"2023": ("2023-10-14", "2024-05-04"), "2024": ("2024-11-23", "2025-05-31")}
# Each input's option, and its files.
INPUTS = {
    "history": ("--history", ["series/hk_iliplus_1998_2019.csv"]),
    "weather": (
        "--covariates",
        [
            *(f"hko_weather/daily_HKO_{code}_ALL.csv" for code in ("MSLP", "RF", "RH")),
            "hko_weather/temperature_1997_2024.csv.gz",
        ],
    ),
    "Trends": ("--covariates", ["hk_trends/query_trend_2020_2025.csv"]),
    "US Trends": ("--covariates", ["us_argo/GTdata.csv"]),
}


@dataclass(frozen=True)
class Period:
    series: str
    options: str
    first_target: str
    last_target: str

    def rmse(self, bench: Bench, *options: str) -> pd.Series:
        """Of the median, for each horizon. A week with no forecast makes it NaN."""
        series = bench.file(f"forecast/series/{self.series}")
        truth = pd.read_csv(series, index_col="date")["value"].loc[self.first_target : self.last_target]
        found = quantiles(bench, "backtest", series, *self.options.split(), *options)[0][0.5]
        medians = found.droplevel(["reference_date", "location"]).unstack("horizon").reindex(truth.index)
        return (medians.sub(truth, axis="index") ** 2).mean(skipna=False) ** 0.5

    def figures(self, bench: Bench, *inputs: str) -> Figures:
        options = [
            f"{option}={bench.file(f'forecast/{name}')}"
            for option, names in (INPUTS[each] for each in inputs)
            for name in names
        ]
        ours, naive = self.rmse(bench, *options), self.rmse(bench, "--model=persistence")
        columns = {"rmse": ours, "persistence": naive, "ratio": ours / naive}
        return {f"{name}_{horizon}": own[horizon] for name, own in columns.items() for horizon in ours.index}


HONG_KONG_2014 = Period(
    "hk_gopc_2012_2015.csv",
    "--from 2014-01-11 --to 2015-01-17 --horizons 1,2 --delay 2",
    "2014-01-25",
    "2015-01-24",
)
HONG_KONG_2023 = Period(
    "hk_gopc_2019_2025.csv",
    "--from 2023-03-04 --to 2025-03-08 --horizons 1,2 --delay 2",
    "2023-03-18",
    "2025-03-15",
)
US_NOWCAST = Period(
    "us_wili_2004_2015.csv",
    "--from 2010-05-22 --to 2015-07-11 --horizons 0 --delay 1",
    "2010-05-22",
    "2015-07-11",
)
TRIED = {
    HONG_KONG_2014: [[], ["history"], ["weather"], ["weather", "history"]],
    HONG_KONG_2023: [[], ["history"], ["Trends"], ["weather", "Trends"]],
    US_NOWCAST: [[], ["US Trends"]],
}
TASK = ["reference_date", "location", "horizon", "target_end_date"]


def quantiles(bench: Bench, *arguments: str | Path) -> tuple[pd.DataFrame, Cost]:
    """A row for each task, and a column for each level."""
    out, cost = bench.output(".csv", *arguments)
    rows = pd.read_csv(out, dtype={"location": str})
    return rows.pivot(index=TASK, columns="output_type_id", values="value"), cost


def flusight(bench: Bench) -> Figures:
    """Scored as the hub's table is: on the tasks of its baseline, without the nation."""
    inputs = [
        str(bench.file("forecast/flusight/vintages.csv.gz")),
        f"--history={bench.file('forecast/series/us_ilinet_1997_2023.csv')}",
        f"--locations={bench.file('forecast/flusight/hub/locations.csv')}",
    ]
    peers = pd.read_csv(bench.file("forecast/flusight/peer_scores.csv.gz"), dtype={"location": str})
    baseline = peers.query("model == 'FluSight-baseline' and location != 'US'").set_index(TASK)
    figures, costs = {}, []
    for year, (first, last) in SEASONS.items():
        found, cost = quantiles(bench, "backtest", *inputs, "--from", first, "--to", last)
        tasks = baseline[baseline["season"].str.startswith(year)]
        over = found.loc[tasks.index].sub(tasks["truth"], axis="index")
        wis = (2 * ((over > 0) - found.columns.to_numpy()) * over).mean(axis="columns")
        figures[f"wis_{year}"] = wis.sum() / tasks["wis"].sum()
        figures[f"in_50_{year}"] = ((over[0.25] <= 0) & (over[0.75] >= 0)).mean()
        figures[f"in_95_{year}"] = ((over[0.025] <= 0) & (over[0.975] >= 0)).mean()
        costs.append(cost)
    return figures | {
        "wis_mean": sum(figures[f"wis_{year}"] for year in SEASONS) / len(SEASONS),
        "season": max(costs, key=lambda cost: cost.seconds),
        "week": bench.output(".csv", "forecast", *inputs)[1],
    }


def hong_kong_2014(bench: Bench) -> Figures:
    return HONG_KONG_2014.figures(bench, "weather")


def hong_kong_2023(bench: Bench) -> Figures:
    return HONG_KONG_2023.figures(bench, "weather", "Trends")


def us_nowcast(bench: Bench) -> Figures:
    return US_NOWCAST.figures(bench, "US Trends")


def print_additions(bench: Bench) -> None:
    rows = []
    for period, tried in TRIED.items():
        for inputs in tried:
            found = period.figures(bench, *inputs)
            cells = [
                " / ".join(f"{value:.3f}" for name, value in found.items() if name.startswith(measure))
                for measure in ("rmse", "ratio")
            ]
            rows.append([period.series, ", ".join(inputs) or "nothing", *cells])
    print_table(["Series", "Added", "RMSE", "÷ persistence"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        print_additions(Bench(parser.parse_args().data, Path(scratch)))
