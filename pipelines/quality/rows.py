"""Checks of a batch against itself, the calendar and what is already stored."""

import numpy as np
import pandas as pd

from models.errors import TocsinError
from models.known import FACT_KEY, SERIES_KEY

UNIT_CHANGE = 3
FEWEST_COMPARED = 10


def with_problem(rows: pd.DataFrame, is_bad: pd.Series, reason: str | pd.Series) -> pd.DataFrame:
    """A row keeps the first problem found in it."""
    return rows.assign(problem=rows["problem"].mask(is_bad & (rows["problem"] == ""), reason))


def without_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop exact repeats, and flag different values for one fact in one release: either may be right."""
    release = [*FACT_KEY, "released"]
    rows = rows[~rows.duplicated([*release, "value"]) | (rows["problem"] != "")]
    in_conflict = rows[rows["problem"] == ""].duplicated(release, keep=False)
    return with_problem(
        rows, in_conflict.reindex(rows.index, fill_value=False), "The file gives two values for this date"
    )


def flag_unfinished(rows: pd.DataFrame, known_at: pd.Series | pd.Timestamp) -> pd.DataFrame:
    return with_problem(
        rows, rows["date"] > known_at, "The period had not ended when the file was released or arrived"
    )


def refuse_if_mostly_bad(rows: pd.DataFrame, max_bad_share: float, noun: str = "values") -> None:
    bad = rows[rows["problem"] != ""]
    # One bad cell in a small weekly update is still only one bad cell.
    if len(bad) == len(rows) or len(bad) > max(1, max_bad_share * len(rows)):
        commonest = bad[bad["problem"] == bad["problem"].mode()[0]].iloc[0]
        raise TocsinError(
            f"{len(bad):,} of {len(rows):,} {noun} are bad, so none was stored. "
            f"Line {commonest['line']}, {commonest['variable']}: {commonest['problem']}"
        )


def refuse_if_unlike_stored(rows: pd.DataFrame, known: pd.DataFrame) -> None:
    """A series that changes its weekday or its unit is another series, and must not revise this one."""
    advice = "If the stored values are the wrong ones, retract their load first."
    calendars = [
        part[part["days"] == 7]
        .assign(weekday=part["date"].dt.day_of_week)
        .groupby(SERIES_KEY)["weekday"]
        .median()
        for part in (rows, known)
    ]
    shifted = (calendars[0] - calendars[1]).dropna().ne(0)
    if shifted.any():
        location, variable = shifted.idxmax()
        raise TocsinError(
            f"weeks of {variable} in {location} end on another weekday than those stored. {advice}"
        )

    pairs = rows.merge(known, on=FACT_KEY, suffixes=("", "_stored")).query("value > 0 and value_stored > 0")
    ratios = (pairs["value"] / pairs["value_stored"]).groupby([pairs[name] for name in SERIES_KEY])
    rescaled = ratios.median()[ratios.size() >= FEWEST_COMPARED]
    rescaled = rescaled[np.abs(np.log(rescaled)) > np.log(UNIT_CHANGE)]
    if len(rescaled):
        location, variable = rescaled.index[0]
        raise TocsinError(
            f"{variable} in {location} is {rescaled.iloc[0]:.3g} times the values stored for the same dates, "
            f"which suggests another unit or series. {advice}"
        )
