"""Submissions that the CDC's FluSight hub accepts."""

import pandas as pd

from models.errors import TocsinError
from models.forecast.hubverse import COLUMNS

TARGET = "wk inc flu hosp"
HORIZONS = range(-1, 4)
UNASSIGNED_FIPS = {3, 7, 14, 43, 52}
LOCATIONS = {"US", *(f"{code:02}" for code in {*range(1, 57), 72} - UNASSIGNED_FIPS)}
MOST_NAMED = 8


def require_valid(series: pd.DataFrame, places: list[str], horizons: list[int]) -> None:
    """Refuse what no rounding or renaming could make valid. `series` is the long frame that is forecast."""
    faults = []
    weekday = series["date"].dt.day_name().mode().iloc[0]
    if weekday != "Saturday":
        faults.append(f"its weeks end on Saturdays, not {weekday}s")
    if beyond := sorted(set(horizons) - set(HORIZONS)):
        faults.append(f"its horizons end at {HORIZONS[-1]}, so not {', '.join(map(str, beyond))}")
    if unknown := sorted(set(places) - LOCATIONS):
        named = ", ".join(unknown[:MOST_NAMED]) + (" and more" if len(unknown) > MOST_NAMED else "")
        faults.append(f"its places are US and two-digit FIPS codes, not {named} (see --locations)")
    # Some published counts are scaled or imputed, so a few fractions do not make a rate.
    if (series["value"] % 1 != 0).mean() > 0.5:
        faults.append("it takes counts of admissions, and this series is not in whole numbers")
    if faults:
        raise TocsinError(f"This cannot be a file for the FluSight hub: {'; '.join(faults)}.")


def to_submission(table: pd.DataFrame) -> pd.DataFrame:
    """From hubverse rows of any type. Rounding keeps the quantiles in order."""
    quantiles = table.loc[table["output_type"] == "quantile", COLUMNS]
    submission = quantiles.assign(target=TARGET, value=quantiles["value"].round())
    submission = submission.astype({"horizon": int, "output_type_id": float, "value": int})
    return submission.sort_values(["reference_date", "location", "horizon", "output_type_id"])
