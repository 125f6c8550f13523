"""The pictures in a news model's MLflow runs."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import RocCurveDisplay


def roc_curves(is_outbreak: Sequence[bool], scores: Mapping[str, np.ndarray], title: str) -> Figure:
    figure = Figure(figsize=(6, 5.5), layout="constrained")
    axes = figure.subplots()
    for name, own in scores.items():
        RocCurveDisplay.from_predictions(is_outbreak, own, name=name.replace("$", ""), ax=axes)
    axes.set(
        title=title, xlabel="Share of other documents accepted", ylabel="Share of outbreak reports accepted"
    )
    return figure


def learning_curves(accuracies: Mapping[str, Mapping[int, float]], title: str) -> Figure:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, by_size in accuracies.items():
        axes.plot(list(by_size), list(by_size.values()), "o-", label=name.replace("$", ""))
    axes.set(title=title, xlabel="Labelled documents trained on", ylabel="Held-out accuracy", xlim=(0, None))
    axes.legend(loc="lower right")
    return figure
