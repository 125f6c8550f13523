"""Countries' territories, and the points at which geocoders put a whole country."""

from functools import cache

import numpy as np
import shapely

from models.geography.borders import KM_IN_A_DEGREE, world
from models.geography.sphere import km_between, km_to_nearest, on_sphere
from models.geography.towns import is_near_town

# Only those that the packaged borders draw apart from their sovereign.
TERRITORIES = {
    "AUS": "HMD NFK",
    "CHN": "HKG MAC",
    "DNK": "FRO GRL",
    "FIN": "ALA",
    "FRA": "ATF BLM MAF NCL PYF SPM WLF",
    "GBR": "AIA BMU CYM FLK GGY GIB IMN IOT JEY MSR PCN SGS SHN TCA VGB",
    "NLD": "ABW CUW SXM",
    "NZL": "COK NIU",
    "USA": "ASM GUM MNP PRI UMI VIR",
}
SOVEREIGNS = {code: sovereign for sovereign, codes in TERRITORIES.items() for code in codes.split()}
# These lie so far from any computed centre that a radius to reach them would take in real villages.
GEOCODED = {
    "ARG": (-63.617, -38.416),
    "AUS": (133.775, -25.274),
    "BRA": (-51.925, -14.235),
    "CAN": (-106.347, 56.130),
    "CHN": (104.195, 35.862),
    "COD": (21.759, -4.038),
    "COL": (-74.297, 4.571),
    "IDN": (113.921, -0.789),
    "IND": (78.963, 20.594),
    "MEX": (-102.553, 23.635),
    "PER": (-75.015, -9.190),
    "RUS": (105.319, 61.524),
    "THA": (100.993, 15.870),
    "USA": (-95.713, 37.090),
    "VNM": (108.277, 14.058),
    "ZAF": (22.938, -30.559),
}
CENTRE_KM, TOWN_KM = 5, 3
# In a smaller country, the centre is near enough to anywhere.
SMALL_COUNTRY_KM2 = 20_000
# The interior reaches this share of a country's width from its centre.
INTERIOR = 1 / 3


def is_country_point(longitudes: np.ndarray, latitudes: np.ndarray) -> np.ndarray:
    """At a large country's centre, or on whole degrees in its interior, with no town there."""
    points = on_sphere(longitudes, latitudes)
    is_suspect = km_to_nearest(points, centres()) < CENTRE_KM
    is_round = (longitudes % 1 == 0) & (latitudes % 1 == 0)
    is_suspect[is_round] |= is_in_interior(longitudes[is_round], latitudes[is_round])
    is_suspect[is_suspect] = ~is_near_town(points[is_suspect], TOWN_KM)
    return is_suspect


def is_in_interior(longitudes: np.ndarray, latitudes: np.ndarray) -> np.ndarray:
    position = world().containing(longitudes, latitudes)
    own = mainlands()[position]
    middles = on_sphere(*shapely.get_coordinates(shapely.centroid(own)).T)
    is_central = km_between(on_sphere(longitudes, latitudes), middles) < INTERIOR * np.sqrt(rough_km2(own))
    return (position >= 0) & (rough_km2(own) > SMALL_COUNTRY_KM2) & is_central


def rough_km2(shapes: np.ndarray) -> np.ndarray:
    return shapely.area(shapes) * KM_IN_A_DEGREE**2


@cache
def mainlands() -> np.ndarray:
    return np.array([max(shapely.get_parts(shape), key=lambda part: part.area) for shape in world().shapes])


@cache
def centres() -> np.ndarray:
    is_large = rough_km2(mainlands()) > SMALL_COUNTRY_KM2
    large = mainlands()[is_large]
    computed = shapely.centroid([*world().shapes[is_large], *large, *shapely.envelope(large)])
    return on_sphere(*np.vstack([shapely.get_coordinates(computed), list(GEOCODED.values())]).T)
