"""Where a disease is known to be, unit by unit, and how far a point is from there."""

import datetime as dt

import numpy as np
import pandas as pd

from models.geography.borders import Borders
from models.geography.sphere import km_to_nearest, on_sphere
from models.validation.checks import SNAP_AREA_KM

PRESENCE, POSSIBLE, UNCERTAIN = "presence", "possible presence", "uncertain"
LEAST_SCORE = 0.6
RECENT = pd.DateOffset(months=24)


def extent_classes(reports: pd.DataFrame, borders: Borders, as_of: dt.date) -> pd.DataFrame:
    """Take checked reports with a `score`. Returns `country, unit, extent, reports` for each unit.

    A recent report makes a unit `presence`, and an older one `possible presence`, as does any elsewhere in
    its country. A report on a whole country counts for none of its first-level units.
    """
    accepted = reports[reports["score"] >= LEAST_SCORE]
    units = borders.units[["country", "unit"]]
    position = units_of(accepted, borders)
    is_of_country = (accepted["precision"] == "country").to_numpy()
    whole = pd.Series(units.index, units["country"])[(units["unit"] == "").to_numpy()]
    position = np.where(is_of_country, accepted["country"].map(whole).fillna(-1), position).astype(int)
    is_recent = (accepted["date"] >= pd.Timestamp(as_of) - RECENT).to_numpy()
    count, recent = (
        np.bincount(position[rows & (position >= 0)], minlength=len(units)) for rows in (True, is_recent)
    )
    in_country = units["country"].isin([*units["country"][count > 0], *accepted["country"][is_of_country]])
    return units.assign(
        extent=np.select([recent > 0, in_country], [PRESENCE, POSSIBLE], UNCERTAIN), reports=count
    )


def units_of(reports: pd.DataFrame, borders: Borders) -> np.ndarray:
    x, y = reports["longitude"].to_numpy(), reports["latitude"].to_numpy()
    return borders.nearest(x, y, SNAP_AREA_KM)["position"].to_numpy()


def signed_distance(reports: pd.DataFrame, classes: pd.DataFrame, borders: Borders) -> np.ndarray:
    """Return km to the extent from outside it, and minus the km to other land from inside. NaN with none."""
    known = borders.units.merge(classes, on=["country", "unit"], how="left")
    by_country = classes.loc[classes["extent"] != UNCERTAIN, "country"]
    # Borders may have been supplied, or taken away, since the classes were published.
    is_inside = (
        known["extent"].ne(UNCERTAIN).where(known["extent"].notna(), known["country"].isin(by_country))
    )
    inside = is_inside.to_numpy(bool)
    position = units_of(reports, borders)
    is_in = (position >= 0) & inside[position]
    points = on_sphere(reports["longitude"], reports["latitude"])
    distances = np.empty(len(points))
    distances[is_in] = -km_to_nearest(points[is_in], borders.outline(~inside))
    distances[~is_in] = km_to_nearest(points[~is_in], borders.outline(inside))
    return distances
