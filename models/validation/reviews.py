"""From reviewers' answers to one score for each report."""

import numpy as np
import pandas as pd

ANSWERS = {"valid": 1.0, "uncertain": 0.5, "invalid": 0.0, "don't know": np.nan}
# A reviewer whom nobody has checked counts as if they had agreed this well on this many reports.
USUAL_AGREEMENT, USUAL_REPORTS = 0.75, 3
# Answering at random agrees about this well, and earns next to no say.
CHANCE, LEAST_WEIGHT = 0.5, 0.02
ROUNDS = 5


def review_scores(answers: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """Take `report, reviewer, answer`, with one answer for each pair.

    Returns each report's weighted score, and each reviewer's `answers`, `agreement` and `weight`.
    Agreement is one minus the mean gap from the others' weighted score on the same reports.
    """
    given = answers.assign(value=answers["answer"].map(ANSWERS).astype(float)).dropna(subset="value")
    reports, reviewers, values = given["report"], given["reviewer"], given["value"]
    agreement = pd.Series(USUAL_AGREEMENT, reviewers.unique())
    for _ in range(ROUNDS):
        weights = reviewers.map(weight_of(agreement)).astype(float)
        sums, totals = (
            (each.groupby(reports).transform("sum") - each) for each in (weights * values, weights)
        )
        gaps = (values - sums / totals.where(totals > LEAST_WEIGHT / 2)).abs().groupby(reviewers)
        agreed = gaps.count() - gaps.sum() + USUAL_AGREEMENT * USUAL_REPORTS
        agreement = agreed / (gaps.count() + USUAL_REPORTS)
    weights = reviewers.map(weight_of(agreement)).astype(float)
    scores = (weights * values).groupby(reports).sum() / weights.groupby(reports).sum()
    table = {"answers": reviewers.value_counts(), "agreement": agreement, "weight": weight_of(agreement)}
    return scores, pd.DataFrame(table).rename_axis("reviewer").reset_index()


def weight_of(agreement: pd.Series) -> pd.Series:
    return ((agreement - CHANCE) / (1 - CHANCE)).clip(lower=LEAST_WEIGHT)
