"""What `tocsin forecast` and `tocsin backtest` print for people."""

import datetime as dt
import math
from collections.abc import Iterable

import pandas as pd
from rich.console import Console
from rich.progress import track
from rich.table import Table

from models.forecast.comparison import summarise

SCORE_HEADERS = {
    "wis": "WIS",
    "dispersion": "Spread",
    "overprediction": "Over",
    "underprediction": "Under",
    "coverage_50": "In 50%",
    "coverage_95": "In 95%",
    "baseline_wis": "Baseline WIS",
    "skill": "Skill",
    "rmse": "RMSE",
}
TABLE_WIDTH = 120


def notify(message: str) -> None:
    Console(stderr=True).print(message, markup=False, highlight=False, soft_wrap=True)


def progress(dates: list[dt.date]) -> Iterable[dt.date]:
    console = Console(stderr=True)
    return track(dates, "Forecasting", console=console, transient=True, disable=not console.is_terminal)


def show_medians(forecasts: dict[str, pd.DataFrame], to_stderr: bool) -> None:
    rows = [
        [name, row.location, f"{row.target_end_date:%Y-%m-%d}", _figure(row.value)]
        for name, table in forecasts.items()
        for row in table[table["level"] == 0.5].itertuples()
    ]
    _show("Medians", ["Model", "Location", "Week ending", "Median"], rows, to_stderr)


def show_scores(scored: pd.DataFrame, to_stderr: bool) -> None:
    scores = pd.concat([summarise(scored.assign(horizon="all"), ["horizon"]), summarise(scored, ["horizon"])])
    rows = [
        [row["model"], str(row["horizon"]), *(_figure(row[measure]) for measure in SCORE_HEADERS)]
        for row in scores.to_dict("records")
    ]
    title = f"Scores of {scores['forecasts'].iloc[0]} forecasts by each model"
    _show(title, ["Model", "Horizon", *SCORE_HEADERS.values()], rows, to_stderr)


def _figure(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.0f}" if abs(value) >= 100 else f"{value:#.3g}"


def _show(title: str, headers: list[str], rows: list[list[str]], to_stderr: bool) -> None:
    table = Table(*headers, title=title, box=None, pad_edge=False, title_justify="left")
    for row in rows:
        table.add_row(*row)
    # In a narrower console, figures would be cut short.
    Console(stderr=to_stderr, markup=False, width=TABLE_WIDTH).print(table, "")
