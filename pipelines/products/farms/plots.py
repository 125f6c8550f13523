"""The pictures in the MLflow runs of farm models."""

import pandas as pd
from matplotlib.figure import Figure

PANELS = {
    "Share": ["precision", "recall", "f1"],
    "Positive likelihood ratio": ["likelihood_ratio"],
    "Posterior probability": ["posterior"],
}


def cut_off_curves(table: pd.DataFrame, title: str) -> Figure:
    figure = Figure(figsize=(13, 4), layout="constrained")
    figure.suptitle(title)
    for axes, (label, measures) in zip(figure.subplots(1, len(PANELS)), PANELS.items(), strict=True):
        for measure in measures:
            axes.plot(table["cut_off"], table[measure], marker=".", label=measure)
        axes.set(xlabel="Cut-off of the risk", ylabel=label, xlim=(0, 1))
    figure.axes[0].legend()
    return figure
