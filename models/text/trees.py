"""Boosted trees on named features, kept as text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import lightgbm
import numpy as np
from pydantic import BaseModel

from models.text.linear import Features, as_matrix, common_features

SETTINGS = {
    "num_leaves": 12,
    "feature_fraction": 0.3,
    "max_bin": 31,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


class Trees(BaseModel):
    features: list[str]
    text: str

    @classmethod
    def fit(
        cls, rows: Sequence[Features], labels: Sequence[int] | None, settings: dict[str, Any], rounds: int
    ) -> Self:
        """An objective that is a function needs no labels."""
        columns = common_features(rows, settings["min_data_in_leaf"])
        table = lightgbm.Dataset(as_matrix(rows, columns), labels and np.array(labels))
        return cls(
            features=list(columns), text=lightgbm.train(SETTINGS | settings, table, rounds).model_to_string()
        )

    @cached_property
    def booster(self) -> tuple[lightgbm.Booster, dict[str, int]]:
        return lightgbm.Booster(model_str=self.text), {name: n for n, name in enumerate(self.features)}

    def predict(self, rows: Sequence[Features]) -> np.ndarray:
        booster, columns = self.booster
        return np.asarray(booster.predict(as_matrix(rows, columns), num_threads=1))
