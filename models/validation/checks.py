"""What can be told of a report from its coordinates alone."""

import numpy as np
import pandas as pd

from models.geography.borders import world
from models.geography.countries import SOVEREIGNS, is_country_point
from models.geography.sphere import on_sphere
from models.geography.towns import is_near_town

# The paper's system falls from 1 at 25 km² to 0 at 115,000 km². These are its weights at usual sizes.
PRECISION_WEIGHTS = {"point": 1.0, "town": 1.0, "district": 0.5, "region": 0.2, "country": 0.0}
SNAP_KM = 5
# The centre of a province of islands may be well out at sea.
SNAP_AREA_KM = 50
REPEAT = "It repeats another report's disease, place and date"


def check_locations(reports: pd.DataFrame) -> pd.DataFrame:
    """For reports that have no reviews, oldest first."""
    located = locate(reports)
    return located.assign(problem=located["problem"].mask(is_repeat(located), REPEAT))


def is_repeat(located: pd.DataFrame) -> np.ndarray:
    """Of the usable reports that are alike, all but the first."""
    spots = located[["disease", "date", "precision", "problem", "longitude", "latitude"]]
    is_later = spots.round({"longitude": 2, "latitude": 2}).duplicated()
    return (is_later & (located["problem"] == "")).to_numpy()


def locate(reports: pd.DataFrame) -> pd.DataFrame:
    """Take `disease, date, longitude, latitude, precision, country` (stated, or null).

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
    checked.loc[checked.index[is_sound][is_country_point(x[is_sound], y[is_sound])], "precision"] = "country"
    return checked.assign(
        precision_weight=checked["precision"].map(PRECISION_WEIGHTS).astype(float)
    ).set_axis(reports.index)


def on_land(reports: pd.DataFrame, reach: float) -> pd.DataFrame:
    """Territories that Natural Earth draws as part of another country, such as Réunion, keep their code."""
    codes = world().units["country"].to_numpy()
    x, y, stated = reports["longitude"].to_numpy(), reports["latitude"].to_numpy(), reports["country"]
    is_stated = stated.isin(codes).to_numpy()
    anywhere = world().nearest(x, y, reach)
    found = anywhere.copy()
    is_at_sea = found["position"].to_numpy() < 0
    if is_stated.any():
        inland = world().nearest(x[is_stated], y[is_stated], reach, stated[is_stated].tolist())
        found.loc[is_stated] = inland.set_axis(found.index[is_stated])
    is_lost = (found["position"].to_numpy() < 0) & ~(
        is_stated & (reports["precision"] == "country").to_numpy()
    )
    lies_in = pd.Series(codes[anywhere["position"]], reports.index, dtype="str").mask(is_at_sea)
    is_excused = np.zeros(len(reports), bool)
    is_excused[is_lost] = belongs_to_stated(reports[is_lost], lies_in[is_lost])
    found.loc[is_excused] = anywhere[is_excused]
    is_lost &= ~is_excused
    swapped = world().containing(y, x)
    is_swapped = is_stated & (swapped >= 0) & (codes[swapped] == stated.to_numpy())
    problems = np.select(
        [is_lost & is_swapped, is_lost & is_at_sea, is_lost],
        ["Its latitude and longitude seem to be swapped", "It is at sea", "It is not in its stated country"],
        "",
    )
    country = stated.fillna(lies_in).mask(is_excused & ~is_at_sea, lies_in)
    return found[["longitude", "latitude"]].set_axis(reports.index).assign(country=country, problem=problems)


def belongs_to_stated(reports: pd.DataFrame, lies_in: pd.Series) -> np.ndarray:
    """The borders draw territories apart, take a side in disputes, and leave out the smallest islands."""
    belongs = (lies_in.map(SOVEREIGNS) == reports["country"]).to_numpy(bool, copy=True)
    points = on_sphere(reports["longitude"], reports["latitude"])
    for country in reports["country"].dropna().unique():
        is_own = (reports["country"] == country).to_numpy()
        belongs[is_own] |= is_near_town(points[is_own], SNAP_KM, country)
    return belongs
