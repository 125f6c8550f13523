"""The list of scorers, and how they are compared."""

from collections.abc import Iterator
from itertools import product
from typing import Protocol, Self

import numpy as np
import pandas as pd

from models.validation.cascade import Cascade, NeighbourCascade, SvmCascade
from models.validation.challenger import Challenger
from models.validation.options import ValidationOptions
from models.validation.rule import DefaultRule

BASELINE, METRIC = "rule", "cost"
WEEKLY = (BASELINE, "cascade", "challenger")
TRAINING_WINDOW = pd.DateOffset(months=12)
FOLDS = 4
FEWEST_ORDINARY = 20
# A review is taken to cost as much as a score that is out by 0.35.
REVIEW_COST = 0.35**2
GRID_MEMBERS, GRID_SUBSETS = (2, 4, 6, 10, 15), (0.1, 0.2, 0.4, 0.6, 0.8)


class Scorer(Protocol):
    @classmethod
    def fit(cls, reviewed: pd.DataFrame, options: ValidationOptions) -> Self:
        """Take `feed`, the features and `review_score`."""

    def scores(self, reports: pd.DataFrame) -> np.ndarray:
        """NaN leaves a report to the reviewers."""

    def model_dump_json(self) -> str: ...

    @classmethod
    def model_validate_json(cls, text: str | bytes, /) -> Self: ...


SCORERS: dict[str, type[Scorer]] = {
    "rule": DefaultRule,
    "cascade": Cascade,
    "cascade-svm": SvmCascade,
    "cascade-knn": NeighbourCascade,
    "challenger": Challenger,
}


def can_replace_rule(reviewed: pd.DataFrame) -> bool:
    """Reviews of doubtful reports alone cannot show how a scorer treats those that the rule accepts."""
    return bool(np.isfinite(DefaultRule().scores(reviewed)).sum() >= FEWEST_ORDINARY)


def held_out_scores(method: str, reviewed: pd.DataFrame, options: ValidationOptions) -> np.ndarray:
    """Every method gets the same folds."""
    scores, folds = np.empty(len(reviewed)), np.arange(len(reviewed)) % FOLDS
    for held in (folds == fold for fold in range(min(FOLDS, len(reviewed)))):
        scores[held] = SCORERS[method].fit(reviewed[~held], options).scores(reviewed[held])
    return scores


def scorer_metrics(scores: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """`coverage` is the share answered, and `rmse` and `r2` are of those answers."""
    is_answered = ~np.isnan(scores)
    if not is_answered.any():
        return {METRIC: REVIEW_COST if len(scores) else np.nan, "coverage": 0.0, "rmse": np.nan, "r2": np.nan}
    errors, spread = (scores - truth) ** 2, truth[is_answered].var()
    return {
        METRIC: float(np.where(is_answered, errors, REVIEW_COST).mean()),
        "coverage": float(is_answered.mean()),
        "rmse": float(np.sqrt(errors[is_answered].mean())),
        "r2": float(1 - errors[is_answered].mean() / spread) if spread else np.nan,
    }


def cascade_grid(reviewed: pd.DataFrame, options: ValidationOptions) -> Iterator[dict[str, float]]:
    """The paper's search over members (m) and subset size (p): metrics and `layers` for each pair."""
    for members, subset in product(GRID_MEMBERS, GRID_SUBSETS):
        own = options.model_copy(update={"members": members, "subset": subset})
        metrics = scorer_metrics(
            held_out_scores("cascade", reviewed, own), reviewed["review_score"].to_numpy()
        )
        yield {
            "members": members,
            "subset": subset,
            "layers": len(Cascade.fit(reviewed, own).layers()),
        } | metrics
