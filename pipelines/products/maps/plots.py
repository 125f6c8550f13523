"""The pictures in the MLflow runs of scorers and niche models."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

GRID_PANELS = {"coverage": "Share answered", "rmse": "RMSE of the answers", "layers": "Layers built"}


def plain(text: object) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return str(text).replace("$", "")


def held_out_scores(scores: np.ndarray, truth: np.ndarray, title: str) -> Figure:
    figure = Figure(figsize=(5.5, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7")
    axes.scatter(scores, truth, alpha=0.3)
    axes.set(title=title, xlabel="Held-out score, where it answered", ylabel="Reviewers' score")
    return figure


def heat_maps(grid: pd.DataFrame, title: str) -> Figure:
    figure = Figure(figsize=(13, 4.4), layout="constrained")
    figure.suptitle(plain(title))
    for axes, (metric, name) in zip(figure.subplots(1, len(GRID_PANELS)), GRID_PANELS.items(), strict=True):
        table = grid.pivot(index="members", columns="subset", values=metric)
        axes.imshow(table, cmap="Blues", origin="lower", alpha=0.6)
        for (row, column), value in np.ndenumerate(table):
            axes.text(column, row, "" if np.isnan(value) else f"{value:.2g}", ha="center", va="center")
        axes.set_xticks(range(len(table.columns)), table.columns)
        axes.set_yticks(range(len(table.index)), table.index)
        axes.set(title=name, xlabel="Subset (p)", ylabel="Members (m)")
    return figure


def influence(shares: pd.Series, title: str) -> Figure:
    figure = Figure(figsize=(7, 1.5 + 0.3 * len(shares)), layout="constrained")
    axes = figure.subplots()
    axes.barh(shares.index.map(plain)[::-1], shares.to_numpy()[::-1])
    axes.set(title=plain(title), xlabel="Share of the trees' gain")
    return figure


def effect_curves(curves: pd.DataFrame, title: str) -> Figure:
    covariates = curves.groupby("covariate", sort=False)
    rows = math.ceil(len(covariates) / 4)
    figure = Figure(figsize=(12, 0.5 + 2.4 * rows), layout="constrained")
    figure.suptitle(plain(title))
    figure.supylabel("Mean suitability")
    for number, (name, curve) in enumerate(covariates, 1):
        axes = figure.add_subplot(rows, 4, number, xlabel=plain(name), ylim=(0, 1))
        axes.plot(curve["value"], curve["suitability"])
    return figure
