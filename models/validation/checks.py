"""What can be told of a report from its coordinates alone."""

from functools import cache

import numpy as np
import pandas as pd
import shapely

from models.geography.borders import KM_IN_A_DEGREE, world
from models.geography.sphere import km_to_nearest, on_sphere

# The paper's system falls from 1 at 25 km² to 0 at 115,000 km². These are its weights at usual sizes.
PRECISION_WEIGHTS = {"point": 1.0, "town": 1.0, "district": 0.5, "region": 0.2, "country": 0.0}
SNAP_KM = 5
# The centre of a province of islands may be well out at sea.
SNAP_AREA_KM = 50
CENTROID_KM, SMALL_COUNTRY_KM2 = 5, 20_000


def check_locations(reports: pd.DataFrame) -> pd.DataFrame:
    """Take `disease, date, longitude, latitude, precision, country` (stated, or null), oldest first.

    Returns them with the point snapped to land, `country` filled in, `precision_weight`, and a `problem`,
    which is empty for a usable report.
    """
    x, y = reports["longitude"].to_numpy(float), reports["latitude"].to_numpy(float)
    is_placed = (np.abs(x) <= 180) & (np.abs(y) <= 90) & ((x != 0) | (y != 0))
    checked = reports.assign(problem=np.where(is_placed, "", "It has no usable coordinates"))
    checked = checked.astype({"country": "str", "longitude": float, "latitude": float}).reset_index(drop=True)
    is_point = checked["precision"].isin(["point", "town"])
    for rows, reach in (is_placed & is_point, SNAP_KM), (is_placed & ~is_point, SNAP_AREA_KM):
        if rows.any():
            placed = on_land(checked[rows], reach)
            checked.loc[rows, list(placed)] = placed
    is_sound = checked["problem"] == ""
    at_centroid = km_to_nearest(on_sphere(x[is_sound], y[is_sound]), centroids()) < CENTROID_KM
    checked.loc[checked.index[is_sound][at_centroid], "precision"] = "country"
    spots = checked[["disease", "date", "precision"]].join(checked[["longitude", "latitude"]].round(2))
    checked.loc[spots[is_sound].duplicated().pipe(lambda same: same[same].index), "problem"] = (
        "It repeats an earlier report's disease, place and date"
    )
    return checked.assign(
        precision_weight=checked["precision"].map(PRECISION_WEIGHTS).astype(float)
    ).set_axis(reports.index)


def on_land(reports: pd.DataFrame, reach: float) -> pd.DataFrame:
    """Territories that Natural Earth draws as part of another country, such as Réunion, keep their code."""
    codes = world().units["country"].to_numpy()
    x, y, stated = reports["longitude"].to_numpy(), reports["latitude"].to_numpy(), reports["country"]
    is_stated = stated.isin(codes).to_numpy()
    found = world().nearest(x, y, reach)
    is_at_sea = found["position"].to_numpy() < 0
    if is_stated.any():
        inland = world().nearest(x[is_stated], y[is_stated], reach, stated[is_stated].tolist())
        found.loc[is_stated] = inland.set_axis(found.index[is_stated])
    is_lost = (found["position"].to_numpy() < 0) & ~(
        is_stated & (reports["precision"] == "country").to_numpy()
    )
    swapped = world().containing(y, x)
    is_swapped = is_stated & (swapped >= 0) & (codes[swapped] == stated.to_numpy())
    problems = np.select(
        [is_lost & is_swapped, is_lost & is_at_sea, is_lost],
        ["Its latitude and longitude seem to be swapped", "It is at sea", "It is not in its stated country"],
        "",
    )
    located = pd.Series(codes[found["position"]], reports.index, dtype="str").mask(is_lost)
    snapped = found[["longitude", "latitude"]].set_axis(reports.index)
    return snapped.assign(country=stated.fillna(located), problem=problems)


@cache
def centroids() -> np.ndarray:
    """Where geocoders put a report that names only its country. In a small one, that is near enough."""
    wholes = world().shapes
    mainlands = np.array([max(shapely.get_parts(shape), key=lambda part: part.area) for shape in wholes])
    large = shapely.area(mainlands) * KM_IN_A_DEGREE**2 > SMALL_COUNTRY_KM2
    centres = shapely.centroid([*wholes[large], *mainlands[large], *shapely.envelope(mainlands[large])])
    return on_sphere(*shapely.get_coordinates(centres).T)
