"""Logistic regression on named features, kept as plain weights."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel
from scipy import sparse
from scipy.special import softmax

Features = Mapping[str, float]


def present(names: Iterable[str]) -> dict[str, float]:
    return dict.fromkeys(names, 1.0)


def common_features(rows: Sequence[Features], fewest: int = 2) -> dict[str, int]:
    """Give a column to each feature that enough rows have."""
    seen: dict[str, int] = {}
    for row in rows:
        for name in row:
            seen[name] = seen.get(name, 0) + 1
    return {name: column for column, name in enumerate(sorted(n for n in seen if seen[n] >= fewest))}


def as_matrix(rows: Sequence[Features], columns: Mapping[str, int]) -> sparse.csr_matrix:
    indices, values, ends = [], [], [0]
    for row in rows:
        for name, value in row.items():
            if (column := columns.get(name)) is not None:
                indices.append(column)
                values.append(value)
        ends.append(len(indices))
    return sparse.csr_matrix((values, indices, ends), shape=(len(rows), len(columns)), dtype=float)


class Logistic(BaseModel):
    classes: list[str]
    intercepts: list[float]
    weights: dict[str, list[float]]

    @classmethod
    def fit(
        cls, rows: Sequence[Features], labels: Sequence[str], c: float, weights: Sequence[float] | None = None
    ) -> Self:
        from sklearn.linear_model import LogisticRegression  # Slow to import, and prediction never needs it.

        columns = common_features(rows)
        fitted = LogisticRegression(alpha=1 / c, max_iter=500).fit(as_matrix(rows, columns), labels, weights)
        table = np.column_stack([fitted.intercept_, fitted.coef_])
        if len(table) == 1:
            table = np.vstack([np.zeros_like(table), table])
        intercepts, *by_feature = table.T.round(5).tolist()
        return cls(
            classes=list(fitted.classes_),
            intercepts=intercepts,
            weights=dict(zip(columns, by_feature, strict=True)),
        )

    def logits(self, row: Features) -> np.ndarray:
        known = [name for name in row if name in self.weights]
        if not known:
            return np.array(self.intercepts)
        return self.intercepts + np.dot([row[name] for name in known], [self.weights[name] for name in known])

    def chances(self, row: Features) -> dict[str, float]:
        return dict(zip(self.classes, softmax(self.logits(row)).tolist(), strict=True))
