"""A north-up grid in degrees, and the covariates of its land cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter

from models.errors import TocsinError
from models.geography.borders import KM_IN_A_DEGREE
from models.text.gazetteer import packaged_towns

POPULATION, NEARBY = "population", "population_nearby"
NEARBY_KM = 90
AROUND = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)]


@dataclass(frozen=True)
class Grid:
    west: float
    north: float
    cell_width: float
    cell_height: float
    rows: int
    columns: int

    def cells(
        self, longitudes: ArrayLike, latitudes: ArrayLike, shift: tuple[int, int] = (0, 0)
    ) -> np.ndarray:
        """Return each point's cell, counted along the rows, or -1 off the grid."""
        row = np.floor((self.north - np.asarray(latitudes)) / self.cell_height) + shift[0]
        column = np.floor((np.asarray(longitudes) - self.west) % 360 / self.cell_width) + shift[1]
        is_on = (row >= 0) & (row < self.rows) & (column >= 0) & (column < self.columns)
        return np.where(is_on, row * self.columns + column, -1).astype(int)

    def centres(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        row, column = np.divmod(cells, self.columns)
        return self.west + (column + 0.5) * self.cell_width, self.north - (row + 0.5) * self.cell_height

    def sample(self, layer: np.ndarray, longitudes: ArrayLike, latitudes: ArrayLike) -> np.ndarray:
        """A coastal point whose own cell has no value takes a neighbour's. NaN if none has one."""
        values = np.full(np.shape(longitudes), np.nan)
        for shift in AROUND:
            cells = self.cells(longitudes, latitudes, shift)
            values = np.where(np.isnan(values) & (cells >= 0), layer.ravel()[cells], values)
        return values


@dataclass(frozen=True, eq=False)
class Covariates:
    """`table` has a row for each cell in which every layer has a value, indexed by the cell."""

    grid: Grid
    table: pd.DataFrame

    @classmethod
    def of(cls, grid: Grid, layers: Mapping[str, np.ndarray]) -> Self:
        """Layers have NaN for no data. Two of population are added, as logarithms, from the gazetteer."""
        land = np.flatnonzero(np.logical_and.reduce([np.isfinite(layer) for layer in layers.values()]))
        if not len(land):
            raise TocsinError("No cell has a value in every covariate.")
        towns = pd.DataFrame(packaged_towns(), columns=["longitude", "latitude", "population"])
        cells, people = grid.cells(towns["longitude"], towns["latitude"]), towns["population"].to_numpy()
        own = np.bincount(cells[cells >= 0], people[cells >= 0], grid.rows * grid.columns).astype(np.float32)
        width = max(3, round(NEARBY_KM / KM_IN_A_DEGREE / grid.cell_height) | 1)
        nearby = uniform_filter(own.reshape(grid.rows, -1), width, float, "constant") * width**2
        # The filter's running sum leaves specks where nobody lives.
        added = {POPULATION: np.log1p(own), NEARBY: np.log1p(nearby.round().clip(0))}
        own_names = {f"{name}_layer" if name in added else name: layer for name, layer in layers.items()}
        columns = {name: layer.ravel()[land] for name, layer in (own_names | added).items()}
        return cls(grid, pd.DataFrame(columns, land, dtype=np.float32))

    @cached_property
    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        return self.grid.centres(self.table.index.to_numpy())

    def layer(self, values: ArrayLike) -> np.ndarray:
        """Spread a value for each row of `table` over the grid."""
        layer = np.full(self.grid.rows * self.grid.columns, np.nan, np.float32)
        layer[self.table.index] = values
        return layer.reshape(self.grid.rows, -1)

    def rows_at(self, longitudes: ArrayLike, latitudes: ArrayLike) -> np.ndarray:
        """Return positions in `table`, or -1."""
        positions = np.full(self.grid.rows * self.grid.columns, np.nan)
        positions[self.table.index] = np.arange(len(self.table))
        return np.nan_to_num(self.grid.sample(positions, longitudes, latitudes), nan=-1).astype(int)
