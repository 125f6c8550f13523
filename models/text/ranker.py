"""Choosing one of a document's candidates: its total of cases, say, or its country.

A conditional logit, which needs few examples, and boosted trees on top of it once there are many. Several
candidates may be right, as when a total is stated twice, and then the model may favour any of them.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize
from scipy.special import softmax

from models.text.linear import Features, as_matrix, common_features
from models.text.trees import Trees

PENALTY = 1.0
FEWEST_FOR_TREES = 400
ROUNDS = 150
BOOSTING = {"learning_rate": 0.06, "min_data_in_leaf": 15, "lambda_l2": 3}


class Option[Answer: Hashable](NamedTuple):
    """`source` is whatever the caller wants back with the answer."""

    answer: Answer
    features: Features
    source: object = None


class Question(NamedTuple):
    options: Sequence[Option]
    is_right: Sequence[bool]


class Ranker(BaseModel):
    weights: dict[str, float]
    trees: Trees | None = None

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
        settings = BOOSTING | {"objective": lambda scores, _: choices.loss(scores)[1:]}
        return cls(weights=linear, trees=Trees.fit(rows, None, settings, ROUNDS))

    def choose[Answer: Hashable](self, options: Sequence[Option[Answer]]) -> Option[Answer]:
        """Return the best option for the answer whose options are together the likeliest."""
        if len(options) == 1:
            return options[0]
        rows = [option.features for option in options]
        chances = softmax(
            [sum(self.weights.get(name, 0) * value for name, value in row.items()) for row in rows]
        )
        if self.trees:
            chances += softmax(self.trees.predict(rows))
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
