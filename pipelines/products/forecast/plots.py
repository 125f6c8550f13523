"""The pictures in a forecast's MLflow runs."""

import math
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipelines.contest import Contest

BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#999999"
MOST_PLACES = 4
SHOWN = pd.Timedelta(weeks=60)
STYLE: Any = {"text.parse_math": False, "date.converter": "concise"}


@rc_context(STYLE)
def fan_chart(truth: pd.DataFrame, ahead: pd.DataFrame, past: pd.DataFrame, unit: str, title: str) -> Figure:
    """Draw the largest places' history, the held-out forecasts at the first horizon, and the weeks ahead."""
    places = ahead.groupby("location")["value"].median().nlargest(MOST_PLACES).index
    start = min([truth["date"].max() - SHOWN, *past["reference_date"].unique()])
    recent = truth[truth["date"] > start].sort_values("date")
    horizon = ahead["horizon"].min()
    figure = Figure(figsize=(9, 1 + 3 * len(places)), layout="constrained")
    for axes, place in zip(figure.subplots(len(places), squeeze=False).flat, places, strict=True):
        observed = recent[recent["location"] == place]
        axes.plot(observed["date"], observed["value"], "k.-", linewidth=1, label="reported")
        earlier = past[(past["location"] == place) & (past["horizon"] == horizon)]
        draw_fan(axes, earlier, ORANGE, f"held out, horizon {horizon}")
        draw_fan(axes, ahead[ahead["location"] == place], BLUE, "forecast")
        axes.set(ylabel=f"{unit}, {place}", ylim=(0, None))
    figure.suptitle(title)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        frameon=False,
        title="Lines are medians; bands are 50% and 95% intervals",
    )
    return figure


def backtest_chart(truth: pd.DataFrame, forecasts: pd.DataFrame, unit: str, title: str) -> Figure:
    """The last date's forecast stands for the weeks ahead."""
    last = forecasts[forecasts["reference_date"] == forecasts["reference_date"].max()]
    return fan_chart(truth[truth["date"] <= last["target_end_date"].max()], last, forecasts, unit, title)


def draw_fan(axes: Axes, forecasts: pd.DataFrame, colour: str, label: str) -> None:
    if forecasts.empty:
        return
    levels = forecasts.pivot(index="target_end_date", columns="level", values="value")
    for low, high in ((0.025, 0.975), (0.25, 0.75)):
        axes.fill_between(levels.index, levels[low], levels[high], color=colour, alpha=0.2, linewidth=0)
    axes.plot(levels.index, levels[0.5], ".-", color=colour, label=label)


@rc_context(STYLE)
def comparison(contest: Contest, title: str) -> Figure:
    scored = [entry for entry in contest.candidates if math.isfinite(contest.score(entry))]
    scored.sort(key=contest.score, reverse=True)
    figure = Figure(figsize=(8, 1.5 + 0.4 * len(scored)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [entry.name + (" (baseline)" if entry is contest.baseline else "") for entry in scored],
        [contest.score(entry) for entry in scored],
        color=[BLUE if entry is contest.winner else GREY for entry in scored],
    )
    axes.bar_label(bars, fmt="%.3g", padding=3)
    axes.set(
        title=title, xlabel="Weighted interval score on the held-out weeks (lower is better)", xmargin=0.1
    )
    return figure
