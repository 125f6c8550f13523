"""A scorer that learns from the reviewers' soft scores, and answers only as far as its error allows."""

from typing import Self

import lightgbm
import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.optimize import nnls
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from models.validation.features import feed_columns, is_scorable
from models.validation.options import ValidationOptions

FEWEST_REVIEWS, FEWEST_FOR_TREES, FOLDS, ROUNDS = 30, 200, 5, 80
FEWEST_OF_EACH_CLASS = 10
BOOSTING = {
    "objective": "cross_entropy",
    "learning_rate": 0.06,
    "num_leaves": 6,
    "min_data_in_leaf": 10,
    "num_threads": 1,
    "deterministic": True,
    "verbose": -1,
}
# More suitable, further inside and nearer to other reports is never less believable.
DIRECTIONS = [1, -1, -1, -1]


class Blend(BaseModel):
    """A logistic regression, averaged with boosted trees once there are enough reviews."""

    weights: list[float]
    intercept: float
    trees: str | None

    @classmethod
    def fit(cls, rows: np.ndarray, labels: np.ndarray) -> Self:
        # A score of 0.7 is 0.7 of a valid report and 0.3 of an invalid one.
        shares = np.r_[labels, 1 - labels].clip(0.01, 0.99)
        linear = LogisticRegression(alpha=1 / 3, max_iter=500)
        linear.fit(np.vstack([rows, rows]), np.repeat([1, 0], len(rows)), shares)
        trees = None
        if len(rows) >= FEWEST_FOR_TREES:
            directions = {"monotone_constraints": DIRECTIONS + [0] * (rows.shape[1] - len(DIRECTIONS))}
            trees = lightgbm.train(
                BOOSTING | directions, lightgbm.Dataset(rows, labels), ROUNDS
            ).model_to_string()
        return cls(weights=linear.coef_[0].tolist(), intercept=linear.intercept_[0], trees=trees)

    def predict(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the scores, and signs of their error: nearness to a half, and the models' disagreement."""
        linear = expit(rows @ self.weights + self.intercept)
        boosted = (
            lightgbm.Booster(model_str=self.trees).predict(rows, num_threads=1) if self.trees else linear
        )
        scores = (linear + boosted) / 2
        return scores, np.column_stack([scores * (1 - scores), (linear - boosted) ** 2])


class Challenger(BaseModel):
    """It answers where `doubt`, its estimate of the squared error, is at most `most_doubt`.

    That estimate holds only between the `lowest` and `highest` features that it was trained on.
    """

    feeds: list[str] = []
    blend: Blend | None = None
    doubt: list[float] = []
    most_doubt: float = -1
    lowest: list[float] = []
    highest: list[float] = []

    @classmethod
    def fit(cls, reviewed: pd.DataFrame, options: ValidationOptions) -> Self:
        """The limit is the widest at which the cross-validated RMSE of the answers is within `max_error`."""
        reviewed = reviewed[is_scorable(reviewed)]
        valid, invalid = (reviewed["review_score"] > 0.5).sum(), (reviewed["review_score"] < 0.5).sum()
        if len(reviewed) < FEWEST_REVIEWS or min(valid, invalid) < FEWEST_OF_EACH_CLASS:
            return cls()
        feeds = sorted(set(reviewed["feed"]))
        rows, labels = inputs(reviewed, feeds), reviewed["review_score"].to_numpy()
        folds = np.random.default_rng(options.seed).permutation(len(rows)) % FOLDS
        scores, signs = np.empty(len(rows)), np.empty((len(rows), 2))
        for held in (folds == fold for fold in range(FOLDS)):
            scores[held], signs[held] = Blend.fit(rows[~held], labels[~held]).predict(rows[held])
        errors = (scores - labels) ** 2
        doubt = nnls(signs, errors)[0] + 1e-6
        order = np.argsort(signs @ doubt)
        is_within = np.cumsum(errors[order]) <= options.max_error**2 * np.arange(1, len(rows) + 1)
        is_within[: FEWEST_REVIEWS // 2] = False  # A few lucky answers show nothing.
        most = (signs @ doubt)[order][is_within].max(initial=-1)
        return cls(
            feeds=feeds,
            blend=Blend.fit(rows, labels),
            doubt=doubt.tolist(),
            most_doubt=most,
            lowest=rows[:, : len(DIRECTIONS)].min(0).tolist(),
            highest=rows[:, : len(DIRECTIONS)].max(0).tolist(),
        )

    def scores(self, reports: pd.DataFrame) -> np.ndarray:
        answers, known = np.full(len(reports), np.nan), is_scorable(reports)
        if self.blend and known.any():
            rows = inputs(reports[known], self.feeds)
            scores, signs = self.blend.predict(rows)
            features = rows[:, : len(self.lowest)]
            is_familiar = ((features >= self.lowest) & (features <= self.highest)).all(axis=1)
            answers[known] = np.where(is_familiar & (signs @ self.doubt <= self.most_doubt), scores, np.nan)
        return answers


def inputs(reports: pd.DataFrame, feeds: list[str]) -> np.ndarray:
    distance = reports["distance_km"]
    nearest = reports["nearest_km"].fillna(distance.clip(lower=0))
    columns = [
        2 * reports["suitability"],
        distance > 0,
        np.arcsinh(distance / 100) / 2,
        np.log1p(nearest / 10) / 2,
    ]
    return np.column_stack([*columns, feed_columns(reports, feeds)]).astype(float)
