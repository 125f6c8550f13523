"""The bulletin's pictures, as addresses that hold them whole. Colours are Okabe and Ito's."""

import base64
import io
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from models.geography.borders import world
from pipelines.products.bulletin import wording

BLUE, ORANGE, VERMILION, GREEN, PINK, SKY = "#0072b2", "#e69f00", "#d55e00", "#009e73", "#cc79a7", "#56b4e9"
INK, GREY = "#1b2733", "#8b97a3"
RISK = LinearSegmentedColormap.from_list("risk", ["#d5dce2", SKY, BLUE, "#06263d"])
LINES = [(BLUE, "-"), (ORANGE, "--"), (GREEN, "-."), (PINK, ":"), (SKY, "-")]
STYLE: dict[Any, Any] = {
    "font.size": 10.5,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "tocsin",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}
# Small enough to be read on a phone at nearly its own size.
SIZE = (5.2, 3.7)
styled = mpl.rc_context(STYLE)


def address(body: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(body).decode()}"


def drawn(figure: Figure, columns: int, kind: str = "svg") -> str:
    """Maps are PNG, since their outlines and points would make a large SVG."""
    if columns:
        figure.legend(loc="outside lower center", ncols=columns, columnspacing=1.2, handletextpad=0.5)
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=170, metadata={"Date": None} if kind == "svg" else None)
    return address(file.getvalue(), "svg+xml" if kind == "svg" else kind)


def over_time(unit: str) -> tuple[Figure, Axes]:
    figure = Figure(SIZE)
    axes, locator = figure.subplots(), AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axes.set_title(unit, loc="left", fontsize=10.5)
    axes.grid(axis="y", color="#e8ecf0")
    axes.set_axisbelow(True)
    return figure, axes


@styled
def fan(history: pd.DataFrame, forecast: pd.DataFrame, threshold: float | None, unit: str) -> str:
    figure, axes = over_time(wording.capital(unit))
    levels = forecast.pivot(index="target_end_date", columns="output_type_id", values="value")
    if len(history) and history["date"].max() < levels.index.min():
        levels.loc[history["date"].max()] = history["value"].iloc[-1]
    levels = levels.sort_index()
    axes.plot(history["date"], history["value"], color=INK, linewidth=1.4, label="Reported")
    axes.plot(levels.index, levels["0.5"], color=BLUE, linewidth=2, label="Forecast")
    for low, high, opacity, name in ("0.25", "0.75", 0.4, "50%"), ("0.025", "0.975", 0.18, "95%"):
        axes.fill_between(
            levels.index, levels[low], levels[high], color=BLUE, alpha=opacity, lw=0, label=f"{name} interval"
        )
    if threshold is not None:
        axes.axhline(threshold, color=VERMILION, linestyle="--", linewidth=1, label="Season threshold")
    axes.set_ylim(bottom=0)
    return drawn(figure, 3)


@styled
def track_record(history: pd.DataFrame, scores: pd.DataFrame) -> str:
    figure, axes = over_time("Earlier forecasts of each week, made a week before")
    recent = history[history["date"] >= scores["target_end_date"].min() - pd.Timedelta(weeks=8)]
    axes.plot(recent["date"], recent["value"], color=INK, linewidth=1.4, label="Reported")
    for held, marker, colour, name in (
        (1, "o", BLUE, "Within its 95% interval"),
        (0, "X", VERMILION, "Outside it"),
    ):
        own = scores[scores["coverage_95"] == held]
        axes.plot(own["target_end_date"], own["median"], marker, color=colour, label=name)
    axes.set_ylim(bottom=0)
    return drawn(figure, 3)


@styled
def running_totals(rows: pd.DataFrame, measure: str) -> str:
    """A flagged figure far above the rest is drawn at the top edge."""
    figure, axes = over_time(f"Total {measure}")
    trusted, flagged = rows[rows["flag"] == ""], rows[rows["flag"] != ""]
    largest = trusted.groupby("place")["value"].max().nlargest(len(LINES))
    for place, (colour, dashes) in zip(largest.index, LINES, strict=False):
        own = trusted[trusted["place"] == place].sort_values("date")
        axes.plot(
            own["date"],
            own["value"],
            dashes,
            color=colour,
            marker="o" if len(own) < 8 else "",
            label=f" {place[:22]}",
        )
    top, flagged = 1.1 * max(largest.max(), 1), flagged[flagged["place"].isin(largest.index)]
    if len(flagged):
        axes.plot(
            flagged["date"],
            flagged["value"].clip(upper=top),
            "x",
            color=VERMILION,
            ms=5,
            clip_on=False,
            label="Flagged, not used",
        )
    axes.set_ylim(0, top)
    return drawn(figure, 3)


def draw_land(axes: Axes) -> None:
    rings = shapely.get_exterior_ring(shapely.get_parts(shapely.simplify(world().shapes, 0.15)))
    outlines = [np.array(ring.coords) for ring in rings]
    axes.add_collection(
        PolyCollection(outlines, facecolor="#eceff2", edgecolor="#b9c2cb", linewidth=0.3), autolim=False
    )


@styled
def event_map(events: pd.DataFrame) -> str:
    figure = Figure((8.4, 3.4))
    axes = figure.subplots()
    draw_land(axes)
    for status, marker, colour in ("earlier", "o", GREY), ("updated", "o", BLUE), ("new", "^", VERMILION):
        own = events[events["status"] == status]
        sizes = 26 + 12 * np.log10(own["cases"].astype(float).fillna(1).clip(lower=1)) ** 1.5
        axes.scatter(
            own["longitude"],
            own["latitude"],
            sizes,
            colour,
            marker=marker,
            alpha=0.85,
            edgecolors="white",
            linewidths=0.5,
        )
    axes.set(xlim=(-170, 181), ylim=(-57, 80), aspect="equal")
    axes.set_axis_off()
    return drawn(figure, 0, "png")


@styled
def farm_map(farms: pd.DataFrame, cases: pd.DataFrame, listed: int) -> str:
    """Both have `east` and `north`, in km. `farms` are in order of rank."""
    figure = Figure((5.4, 5))
    axes, first = figure.subplots(), farms.head(listed).dropna(subset="east")
    shown = farms[::-1]
    dots = axes.scatter(
        shown["east"],
        shown["north"],
        5 + 40 * shown["risk"] / farms["risk"].max(),
        shown["risk"],
        cmap=RISK,
        vmin=0,
        lw=0,
    )
    axes.plot(
        cases["east"], cases["north"], "x", color=VERMILION, ms=3.5, label="Confirmed in the last 14 days"
    )
    axes.plot(first["east"], first["north"], "o", color=INK, mfc="none", ms=9, mew=0.8, label="Visit first")
    axes.set(aspect="equal", xlabel="km east", ylabel="km north")
    figure.colorbar(
        dots,
        shrink=0.7,
        format=PercentFormatter(1),
        label="Chance of confirmation within 7 days",
    )
    return drawn(figure, 2, "png")


@styled
def farm_cases(cases: pd.DataFrame, as_of: pd.Timestamp, expected: float) -> str:
    figure, axes = over_time("Farms confirmed each week")
    weeks = ((as_of - cases["date_confirmed"]).dt.days // 7).value_counts().reindex(range(16), fill_value=0)
    axes.bar(as_of - pd.to_timedelta(7 * weeks.index + 3, "D"), weeks, 6, color=BLUE, label="Confirmed")
    axes.bar(
        as_of + pd.Timedelta(days=4),
        expected,
        6,
        color="white",
        edgecolor=BLUE,
        hatch="///",
        label="Expected",
    )
    return drawn(figure, 2)
