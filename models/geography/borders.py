"""Countries, from Natural Earth's public-domain 1:10m borders, and first-level units that a user supplies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import shapely

from models.geography.sphere import km_between, on_sphere

PACKAGED = Path(__file__).with_name("borders.parquet")
KM_IN_A_DEGREE = 111.2


@dataclass(frozen=True, eq=False)
class Borders:
    """`units` has `country` (ISO alpha-3), `unit` (empty for a whole country) and `shape`, in degrees."""

    units: pd.DataFrame

    @cached_property
    def shapes(self) -> np.ndarray:
        shapes = self.units["shape"].to_numpy().copy()
        shapely.prepare(shapes)
        return shapes

    @cached_property
    def pieces(self) -> tuple[shapely.STRtree, np.ndarray]:
        """Each island, with its unit's position: a box around all of France holds half the world."""
        pieces, owners = shapely.get_parts(self.shapes, return_index=True)
        return shapely.STRtree(pieces), owners

    def divided(self, first_level: pd.DataFrame) -> Self:
        """Return these borders with the given units in place of their countries."""
        whole = self.units[~self.units["country"].isin(first_level["country"])]
        return type(self)(pd.concat([whole, first_level[list(whole)]], ignore_index=True))

    def containing(self, longitudes: np.ndarray, latitudes: np.ndarray) -> np.ndarray:
        """Return each point's position in `units`, or -1."""
        tree, owners = self.pieces
        points = shapely.STRtree(shapely.points(longitudes, latitudes))
        piece, point = points.query(tree.geometries, predicate="intersects")
        found = np.full(len(longitudes), -1)
        found[point] = owners[piece]
        return found

    def nearest(
        self, longitudes: np.ndarray, latitudes: np.ndarray, within_km: float, countries: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Return `position` (-1 if there is none so near), and the `longitude` and `latitude` on that unit.

        With `countries`, one for each point, a point looks only in its own.
        """
        found = pd.DataFrame({"longitude": longitudes, "latitude": latitudes})
        found["position"] = self.containing(longitudes, latitudes)
        codes, wanted = self.units["country"].to_numpy(), np.array(countries, dtype=object)
        if len(wanted):
            found.loc[codes[found["position"]] != wanted, "position"] = -1
        outside = np.flatnonzero(found["position"] < 0)
        tree, owners = self.pieces
        x, y = longitudes[outside], latitudes[outside]
        high = within_km / KM_IN_A_DEGREE
        wide = high / np.maximum(np.cos(np.radians(y)), 0.05)
        boxes = shapely.box(x - wide, y - high, x + wide, y + high)
        at, piece = tree.query(boxes, predicate="intersects")
        if len(wanted):
            at, piece = (each[codes[owners[piece]] == wanted[outside[at]]] for each in (at, piece))
        lines = shapely.shortest_line(tree.geometries[piece], shapely.points(x[at], y[at]))
        ends = shapely.get_coordinates(lines)[::2]
        near = pd.DataFrame(
            {"longitude": ends[:, 0], "latitude": ends[:, 1], "position": owners[piece]}, outside[at]
        ).assign(km=km_between(on_sphere(*ends.T), on_sphere(x[at], y[at])))
        near = near[near["km"] <= within_km].sort_values("km", kind="stable")
        near = near[~near.index.duplicated()]
        found.loc[near.index] = near[list(found)]
        return found

    @cached_property
    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """Points on the sphere, at most 11 km apart along each unit's edge, with that unit's position."""
        points, owners = shapely.get_coordinates(shapely.segmentize(self.shapes, 0.1), return_index=True)
        return on_sphere(*points.T), owners

    def outline(self, is_chosen: np.ndarray) -> np.ndarray:
        points, owners = self.edges
        return points[is_chosen[owners]]


@cache
def world() -> Borders:
    stored = pd.read_parquet(PACKAGED)
    return Borders(stored.assign(unit="", shape=shapely.from_wkb(stored["shape"])))
