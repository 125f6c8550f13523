"""The paper's cascade of ensembles. A layer answers where its members agree, and passes the rest on."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

from models.validation.features import feed_columns, is_scorable
from models.validation.options import ValidationOptions

FEWEST_REVIEWS = 50
Member = Callable[[np.ndarray], np.ndarray]


class Cascade(BaseModel):
    """It keeps its training rows and its seed, from which it is rebuilt in moments."""

    SMALLEST_SUBSET: ClassVar[int] = 3

    options: ValidationOptions
    feeds: list[str]
    rows: list[list[float]]
    labels: list[float]

    @classmethod
    def fit(cls, reviewed: pd.DataFrame, options: ValidationOptions) -> Self:
        reviewed = reviewed[is_scorable(reviewed)]
        feeds = sorted(set(reviewed["feed"]))
        rows = inputs(reviewed, feeds).tolist()
        return cls(options=options, feeds=feeds, rows=rows, labels=reviewed["review_score"].tolist())

    @staticmethod
    def member(rows: np.ndarray, labels: np.ndarray) -> Member | None:
        """As deployed: scores are rounded, and the regression is all but unregularised."""
        if len(set(labels >= 0.5)) < 2:
            return None
        # Distances are in thousands of km only so that the solver converges.
        units = np.r_[1, 1000, np.ones(rows.shape[1] - 2)]
        fitted = LogisticRegression(alpha=1e-5, max_iter=1000).fit(rows / units, labels >= 0.5)
        return lambda new: fitted.predict_proba(new / units)[:, 1]

    def layers(self) -> list[list[Member]]:
        rows, labels = np.array(self.rows), np.array(self.labels)
        lots, layers = np.random.default_rng(self.options.seed), list[list[Member]]()
        while len(self.rows) >= FEWEST_REVIEWS and len(layers) < self.options.layers:
            if (size := int(self.options.subset * len(rows))) < self.SMALLEST_SUBSET:
                break
            subsets = (lots.choice(len(rows), size, replace=False) for _ in range(self.options.members))
            members: list[Any] = [self.member(rows[subset], labels[subset]) for subset in subsets]
            if not all(members):
                break
            layers.append(members)
            is_left = np.isnan(self.answers(members, rows))
            rows, labels = rows[is_left], labels[is_left]
        return layers

    def answers(self, members: list[Member], rows: np.ndarray) -> np.ndarray:
        votes = np.array([member(rows) for member in members])
        mean = votes.mean(0)
        return np.where(votes.std(0) <= self.options.max_variation * mean, mean.clip(0, 1), np.nan)

    def scores(self, reports: pd.DataFrame) -> np.ndarray:
        scores, rows = np.full(len(reports), np.nan), inputs(reports, self.feeds)
        for members in self.layers():
            if (is_left := np.isnan(scores) & is_scorable(reports)).any():
                scores[is_left] = self.answers(members, rows[is_left])
        return scores


class SvmCascade(Cascade):
    @staticmethod
    def member(rows: np.ndarray, labels: np.ndarray) -> Member:
        return SVR(C=100).fit(rows, labels).predict


class NeighbourCascade(Cascade):
    @staticmethod
    def member(rows: np.ndarray, labels: np.ndarray) -> Member:
        return KNeighborsRegressor(3).fit(rows, labels).predict


def inputs(reports: pd.DataFrame, feeds: list[str]) -> np.ndarray:
    return np.column_stack([reports["suitability"], reports["distance_km"], feed_columns(reports, feeds)])
