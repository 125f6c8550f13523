"""The forecast hubs' table of quantiles."""

import pandas as pd

COLUMNS = [
    "reference_date",
    "target",
    "horizon",
    "target_end_date",
    "location",
    "output_type",
    "output_type_id",
    "value",
]


def to_hubverse(forecasts: pd.DataFrame, target: str) -> pd.DataFrame:
    return forecasts.assign(target=target, output_type="quantile", output_type_id=forecasts["level"])[COLUMNS]
