"""Great-circle distances, which are right across the antimeridian and near the poles."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

EARTH_RADIUS_KM = 6371.0088


def on_sphere(longitudes: ArrayLike, latitudes: ArrayLike) -> np.ndarray:
    """Return a row of x, y, z in km for each point."""
    lon, lat = np.radians(np.asarray(longitudes)), np.radians(np.asarray(latitudes))
    return EARTH_RADIUS_KM * np.column_stack(
        [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
    )


def arc_km(chords: np.ndarray) -> np.ndarray:
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / (2 * EARTH_RADIUS_KM), 1))


def km_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Both are results of `on_sphere`."""
    return arc_km(np.linalg.norm(first - second, axis=-1))


def km_to_nearest(points: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """NaN if there is no target."""
    if not len(targets) or not len(points):
        return np.full(len(points), np.nan)
    # The default's tight boxes make the search slow from far away.
    return arc_km(KDTree(targets, balanced_tree=False, compact_nodes=False).query(points)[0])
