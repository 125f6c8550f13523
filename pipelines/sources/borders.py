"""First-level borders that a user supplies, as GeoJSON."""

from pathlib import Path

import pandas as pd
import shapely
from shapely.geometry import shape

from models.errors import TocsinError
from models.geography.borders import Borders, world
from pipelines.home import Home
from pipelines.sources.disk import read_file
from pipelines.sources.json_text import read_value
from pipelines.sources.occurrences.names import country_code
from pipelines.sources.tables.table import tidy_name

# A plain file's properties, then those of Natural Earth, GADM and geoBoundaries.
COUNTRY = ("country", "adm0_a3", "iso_a2", "admin", "gid_0", "shapegroup")
UNIT = ("unit", "name", "name_1", "shapename")


def home_borders(home: Home) -> Borders:
    path = home.settings.maps.borders
    return world() if path is None else world().divided(read_units(home.named(path)))


def read_units(path: Path) -> pd.DataFrame:
    """Return `country, unit, shape`. Features that share a name are one unit."""
    collection = read_value(read_file(path))
    try:
        features = collection["features"]
        rows = [_unit(feature, f"{path}, feature {number}") for number, feature in enumerate(features, 1)]
    except (ValueError, KeyError, TypeError, AttributeError, shapely.errors.ShapelyError) as error:
        raise TocsinError(f"{path} is not a GeoJSON FeatureCollection of polygons.") from error
    units = pd.DataFrame(rows, columns=["country", "unit", "shape"])
    return units.groupby(["country", "unit"], as_index=False)["shape"].agg(shapely.union_all)


def _unit(feature: dict, where: str) -> tuple[str, str, shapely.Geometry]:
    given = {name.lower(): str(value) for name, value in (feature["properties"] or {}).items() if value}
    country = next(filter(None, (country_code(given.get(name, "")) for name in COUNTRY)), None)
    unit = next(filter(None, map(given.get, UNIT)), None)
    if country is None or unit is None:
        raise TocsinError(f"{where} needs the properties 'country', a known name or code, and 'unit'.")
    area = shapely.make_valid(shape(feature["geometry"]), method="structure", keep_collapsed=False)
    west, south, east, north = area.bounds
    if not area.area or max(-west, east) > 181 or max(-south, north) > 91:
        raise TocsinError(f"{where} is not a polygon in degrees of longitude and latitude.")
    return country, tidy_name(unit), area
