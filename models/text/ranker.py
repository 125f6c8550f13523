"""Choosing one of a document's candidates: its total of cases, say, or its country.

A conditional logit, which needs few examples, and boosted trees on top of it once there are many. Several
candidates may be right, as when a total is stated twice, and then the model may favour any of them.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, Self, TypeVar

import lightgbm
import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize
from scipy.special import softmax

from models.text.linear import Features, as_matrix, common_features

Answer = TypeVar("Answer", bound=Hashable)

PENALTY = 1.0
FEWEST_FOR_TREES = 400
TREES = 150
BOOSTING = {
    "learning_rate": 0.06,
    "num_leaves": 12,
    "min_data_in_leaf": 15,
    "feature_fraction": 0.3,
    "lambda_l2": 3,
    "max_bin": 31,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


class Option(NamedTuple, Generic[Answer]):
    """`source` is whatever the caller wants back with the answer."""

    answer: Answer
    features: Features
    source: object = None


class Question(NamedTuple):
    options: Sequence[Option]
    is_right: Sequence[bool]


class Ranker(BaseModel):
    weights: dict[str, float]
    tree_features: list[str] = []
    trees: str = ""

    @classmethod
    def fit(cls, questions: Sequence[Question], prior: Features) -> Self:
        """Weights stay near `prior` until the questions show otherwise."""
        questions = [
            question for question in questions if any(question.is_right) and not all(question.is_right)
        ]
        rows = [option.features for question in questions for option in question.options]
        if not rows:
            return cls(weights=dict(prior))
        choices, columns = Choices(questions), common_features(rows)
        matrix, start = as_matrix(rows, columns), as_matrix([prior], columns).toarray()[0]

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient, _ = choices.loss(matrix @ weights)
            moved = weights - start
            return loss + PENALTY * moved @ moved / 2, matrix.T @ gradient + PENALTY * moved

        weights = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-5).x
        linear = dict(prior) | dict(zip(columns, weights.round(5).tolist(), strict=True))
        if len(questions) < FEWEST_FOR_TREES:
            return cls(weights=linear)
        frequent = common_features(rows, 30)
        settings = BOOSTING | {"objective": lambda scores, _: choices.loss(scores)[1:]}
        booster = lightgbm.train(
            settings, lightgbm.Dataset(as_matrix(rows, frequent), params=BOOSTING), TREES
        )
        return cls(weights=linear, tree_features=list(frequent), trees=booster.model_to_string())

    @cached_property
    def booster(self) -> tuple[lightgbm.Booster, dict[str, int]]:
        return lightgbm.Booster(model_str=self.trees), {name: n for n, name in enumerate(self.tree_features)}

    def choose(self, options: Sequence[Option[Answer]]) -> Option[Answer]:
        """Return the best option for the answer whose options are together the likeliest."""
        if len(options) == 1:
            return options[0]
        rows = [option.features for option in options]
        chances = softmax(
            [sum(self.weights.get(name, 0) * value for name, value in row.items()) for row in rows]
        )
        if self.trees:
            booster, columns = self.booster
            chances += softmax(booster.predict(as_matrix(rows, columns), num_threads=1))
        by_answer: dict[Answer, float] = defaultdict(float)
        for option, chance in zip(options, chances, strict=True):
            by_answer[option.answer] += chance
        return options[max(range(len(options)), key=lambda n: (by_answer[options[n].answer], chances[n]))]


class Choices:
    """The questions' options, end to end."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.sizes = np.array([len(question.options) for question in questions])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.is_right = np.concatenate([question.is_right for question in questions])

    def loss(self, scores: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Return minus the log chance of a right option, with its gradient and curvature."""
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, self.starts), self.sizes)) + 1e-30
        total, right = np.add.reduceat(odds, self.starts), np.add.reduceat(odds * self.is_right, self.starts)
        chance = odds / np.repeat(total, self.sizes)
        wanted = odds * self.is_right / np.repeat(right, self.sizes)
        return float(np.log(total / right).sum()), chance - wanted, chance * (1 - chance) + 1e-6
