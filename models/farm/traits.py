"""A farm's attributes as numbers."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from models.farm.country import Country
from models.farm.situation import PAST_KM, Situation

# A column with more values than this is a name or an address, not a type.
MOST_KINDS = 30


class Traits(BaseModel):
    """`sizes` has the mean and spread of each number's logarithm."""

    kinds: dict[str, list[str]] = {}
    sizes: dict[str, tuple[float, float]] = {}
    usual_density: float = 0

    @classmethod
    def of(cls, country: Country) -> Self:
        kinds, sizes, farms = {}, {}, country.attributes[country.is_farm]
        for name, column in farms.items():
            if pd.api.types.is_numeric_dtype(column) and column.nunique() > 2:
                sizes[str(name)] = (logarithm(column).mean(), logarithm(column).std() or 1)
            elif 1 < column.nunique() <= MOST_KINDS:
                kinds[str(name)] = sorted(column.dropna().astype(str).unique())
        density = np.log1p(country.density[country.is_farm])
        return cls(kinds=kinds, sizes=sizes, usual_density=density.mean() if len(density) else 0)

    @property
    def names(self) -> list[str]:
        kinds = [f"{name}={kind}" for name, own in self.kinds.items() for kind in own]
        return [
            "density",
            "earlier outbreak",
            *self.sizes,
            *kinds,
            *(f"past cases in {km} km" for km in PAST_KM),
        ]

    def at(self, country: Country, sites: np.ndarray, had_outbreak: np.ndarray) -> np.ndarray:
        """An attribute that is missing counts as the usual."""
        own = country.attributes.iloc[sites].reindex(columns=[*self.sizes, *self.kinds])
        columns = [np.log1p(country.density[sites]) - self.usual_density, had_outbreak]
        columns += [
            ((logarithm(own[name]) - mean) / spread).fillna(0).clip(-3, 3)
            for name, (mean, spread) in self.sizes.items()
        ]
        for name, kinds in self.kinds.items():
            columns.append(
                pd.Index(kinds).get_indexer(own[name].astype(str))[:, None] == np.arange(len(kinds))
            )
        return np.column_stack(columns).astype(np.float32)

    def of_farms(self, situation: Situation) -> np.ndarray:
        own = self.at(situation.country, situation.farms, situation.had_outbreak)
        return np.column_stack([own, np.log1p(situation.past_cases)]).astype(np.float32)


def logarithm(column: pd.Series) -> pd.Series:
    return np.arcsinh(pd.to_numeric(column, errors="coerce").astype(float))
