"""The cells that the niche model learns from: those with reports, and a background to set against them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models.errors import TocsinError
from models.niche.grid import NEARBY, POPULATION, Covariates

BACKGROUND_FOR_EACH = 2
FEWEST_BACKGROUND, MOST_PRESENCES = 2000, 20_000


class TooFewReports(TocsinError):
    pass


@dataclass(frozen=True)
class Samples:
    """`presences` are positions in the covariates' table. `chances` has a weight for each of its rows."""

    presences: np.ndarray
    weights: np.ndarray
    chances: np.ndarray

    @classmethod
    def of(cls, reports: pd.DataFrame, covariates: Covariates, fewest: int) -> Self:
        """Take `longitude, latitude, weight`. A cell counts once, however much is written about it."""
        rows = covariates.rows_at(reports["longitude"], reports["latitude"])
        weights = reports["weight"][(rows >= 0) & (reports["weight"] > 0)]
        cells = weights.groupby(rows[(rows >= 0) & (reports["weight"] > 0)]).max()
        if len(cells) < fewest:
            raise TooFewReports(
                f"A map needs accepted reports in at least {fewest} cells of the covariates, and there are "
                f"{len(cells)}."
            )
        return cls(cells.index.to_numpy(), cells.to_numpy(), reporting_chances(covariates, cells))

    def within(self, is_kept: np.ndarray) -> Self:
        kept = is_kept[self.presences]
        return type(self)(self.presences[kept], self.weights[kept], self.chances * is_kept)

    def draw(self, lots: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a bootstrap sample's rows, labels and weights. Both classes weigh the same in all."""
        chosen = lots.integers(len(self.presences), size=min(len(self.presences), MOST_PRESENCES))
        background = self.background(lots, max(BACKGROUND_FOR_EACH * len(chosen), FEWEST_BACKGROUND))
        weights = self.weights[chosen] / self.weights[chosen].mean()
        return (
            np.r_[self.presences[chosen], background],
            np.repeat([1, 0], [len(chosen), len(background)]),
            np.r_[weights, np.full(len(background), len(chosen) / len(background))],
        )

    def background(self, lots: np.random.Generator, size: int) -> np.ndarray:
        return lots.choice(len(self.chances), size, p=self.chances / self.chances.sum())


def reporting_chances(covariates: Covariates, presences: pd.Series) -> np.ndarray:
    """Reports come from where people live, so the background does too, or the map would be one of towns.

    It has the reports' own share of cells with a town. Other cells count by the people near them.
    """
    has_town = covariates.table[POPULATION].to_numpy() > 0
    share = np.clip(np.average(has_town[presences.index], weights=presences), 0.05, 0.95)
    rural = np.exp(covariates.table[NEARBY].to_numpy(float) / 4) * ~has_town
    return share * has_town / max(has_town.sum(), 1) + (1 - share) * rural / max(rural.sum(), 1)
