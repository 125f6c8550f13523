"""What was known when: the one rule behind DAGs, backtests and file commands."""

import datetime as dt

import pandas as pd

EVERYWHERE = "all"
"""The location of a value whose file names no place."""

SERIES_KEY = ["location", "variable"]
FACT_KEY = [*SERIES_KEY, "date"]


def end_of_day(day: dt.date) -> pd.Timestamp:
    """Times are UTC throughout, and carry no zone."""
    return pd.Timestamp(day).normalize() + pd.Timedelta(days=1, microseconds=-1)


def known_by(facts: pd.DataFrame, cutoff: dt.datetime) -> pd.DataFrame:
    """Return the newest release of each fact up to the cutoff. Of two at one time, the later row wins."""
    released = facts[facts["known_at"] <= cutoff].sort_values("known_at", kind="stable")
    return released.drop_duplicates(FACT_KEY, keep="last")
