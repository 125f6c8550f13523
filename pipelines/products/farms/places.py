"""Where the published farms are."""

import pandas as pd
from rasterio.errors import CRSError
from rasterio.warp import transform

from models.errors import TocsinError
from models.farm.country import Country
from pipelines.home import Home
from pipelines.sources.farms.geojson import as_geojson
from pipelines.warehouse.exports import read_current

MAPPED = ("farm_risk", "farm_cases")


def places(country: Country, crs: str | None) -> pd.DataFrame:
    """Return `latitude, longitude, x, y` by id. With a `crs`, farms that have only metres get degrees too."""
    found = country.register[["lat", "lon", "x", "y"]].rename(columns={"lat": "latitude", "lon": "longitude"})
    in_metres = found[found["latitude"].isna() & found["x"].notna()]
    if crs is None or in_metres.empty:
        return found
    try:
        longitudes, latitudes = transform(crs, "EPSG:4326", in_metres["x"].tolist(), in_metres["y"].tolist())
    except CRSError:
        raise TocsinError(f"farms.crs: '{crs}' is not a known coordinate system.") from None
    return found.fillna(pd.DataFrame({"latitude": latitudes, "longitude": longitudes}, in_metres.index))


def current_geojson(home: Home, view: str) -> str:
    if view not in MAPPED:
        raise TocsinError(f"Only these views can be written as GeoJSON: {', '.join(MAPPED)}.")
    rows = read_current(home.warehouse, view)
    if len(rows) and rows["latitude"].isna().all():
        raise TocsinError(
            "GeoJSON needs degrees, which the farms lack. If they have x and y, name their coordinate system "
            'in farms.crs, such as "EPSG:5179", and run again.'
        )
    return as_geojson(rows.rename(columns={"latitude": "lat", "longitude": "lon"}))
