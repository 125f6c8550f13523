"""A bootstrap ensemble of boosted trees."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Self

import lightgbm
import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.stats import special_ortho_group

from models.geography.sphere import on_sphere
from models.niche.grid import Covariates
from models.niche.options import NicheOptions
from models.niche.samples import Samples

LOCATION = "location"
BOOSTING = {
    "objective": "binary",
    "num_leaves": 12,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.6,
    "lambda_l2": 2,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
# The learning rate is this over the number of trees, so that more trees only make the fit finer.
LEARNING = 7.0
CELLS_AT_ONCE = 20_000


class Member(BaseModel):
    """Each sees the globe along `axes` of its own, so that no parallel or meridian shows in their mean."""

    trees: str
    axes: list[list[float]]

    @cached_property
    def booster(self) -> lightgbm.Booster:
        return lightgbm.Booster(model_str=self.trees)


class Ensemble(BaseModel):
    covariates: list[str]
    members: list[Member]

    @classmethod
    def fit(cls, samples: Samples, covariates: Covariates, options: NicheOptions) -> Self:
        values, (longitudes, latitudes) = covariates.table.to_numpy(), covariates.centres
        settings = BOOSTING | {"learning_rate": min(LEARNING / options.trees, 0.5)}

        def fit_member(number: int) -> Member:
            lots = np.random.default_rng([options.seed, number])
            axes = special_ortho_group.rvs(3, random_state=lots).tolist() if options.use_location else []
            rows, labels, weights = samples.draw(lots)
            seen = inputs(values[rows], on_sphere(longitudes[rows], latitudes[rows]), axes)
            table = lightgbm.Dataset(seen, labels, weight=weights)
            booster = lightgbm.train(settings | {"seed": number}, table, options.trees)
            return Member(trees=booster.model_to_string(), axes=axes)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return cls(
                covariates=list(covariates.table), members=list(pool.map(fit_member, range(options.members)))
            )

    def predict(self, table: pd.DataFrame, longitudes: np.ndarray, latitudes: np.ndarray) -> pd.DataFrame:
        """Return `suitability`, the members' mean, and `uncertainty`, the width of their 95% interval."""
        values, boosters = table[self.covariates].to_numpy(np.float32), [m.booster for m in self.members]

        def predict_part(first: int) -> np.ndarray:
            part = slice(first, first + CELLS_AT_ONCE)
            points = on_sphere(longitudes[part], latitudes[part])
            votes = np.array(
                [
                    booster.predict(inputs(values[part], points, member.axes), num_threads=1)
                    for member, booster in zip(self.members, boosters, strict=True)
                ]
            )
            low, high = np.quantile(votes, [0.025, 0.975], axis=0)
            return np.column_stack([votes.mean(0), high - low])

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            parts = [np.empty((0, 2)), *pool.map(predict_part, range(0, len(values), CELLS_AT_ONCE))]
        return pd.DataFrame(np.vstack(parts), table.index, ["suitability", "uncertainty"])

    def predict_rows(self, covariates: Covariates, rows: np.ndarray | slice = slice(None)) -> pd.DataFrame:
        return self.predict(covariates.table.iloc[rows], *(each[rows] for each in covariates.centres))

    def gains(self) -> Iterator[pd.Series]:
        for member in self.members:
            gains = pd.Series(
                member.booster.feature_importance("gain"), self.covariates + [LOCATION] * len(member.axes)
            )
            yield gains.groupby(level=0).sum() / max(gains.sum(), 1e-9)


def inputs(values: np.ndarray, points: np.ndarray, axes: list[list[float]]) -> np.ndarray:
    return np.column_stack([values, points @ np.reshape(axes, (-1, 3)).T]).astype(np.float32)
