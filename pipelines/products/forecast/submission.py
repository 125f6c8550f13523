"""A home's current forecast, as a file for the FluSight hub."""

import pandas as pd

from models.errors import TocsinError
from models.forecast.flusight import require_valid, to_submission
from pipelines.home import Home
from pipelines.products.forecast.inputs import REQUIRED
from pipelines.warehouse.exports import read_current
from pipelines.warehouse.facts import read_releases


def current_submission(home: Home) -> pd.DataFrame:
    forecasts = read_current(home.warehouse, "forecasts").query("output_type == 'quantile'")
    if forecasts.empty:
        raise TocsinError("No forecast has been published yet. See `tocsin run`.")
    first = forecasts.iloc[0]
    if first["simulated"]:
        raise TocsinError("This home's data is simulated, and a file for the hub has no way to say so.")
    if pd.notna(first["stale"]):
        raise TocsinError(f"The last forecast is not this week's. {first['stale']}")
    with home.warehouse.reading() as connection:
        series = read_releases(connection, REQUIRED, variables=[first["target"]])
    if series.empty:
        raise TocsinError("The data behind the last forecast was retracted. Start a new run.")
    require_valid(series, list(forecasts["location"]), list(forecasts["horizon"].astype(int)))
    return to_submission(forecasts)
