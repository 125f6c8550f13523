"""Season-years and season thresholds, worked out from a table of weeks by places."""

import numpy as np
import pandas as pd

from models.forecast.options import Threshold
from models.forecast.scale import POWER

YEAR = 52
SMOOTHED_WEEKS = 13
BASELINE_SEASONS = 3
QUIET_SHARE = 0.02
"""The CDC's rule: a week with less than this share of its season's total is outside the epidemic."""
FEWEST_WEEKS = 39
"""Fewer reported weeks than this may have missed the epidemic, or the lull."""


def week_of_year(dates: pd.DatetimeIndex) -> np.ndarray:
    """From 0 to 51, counted from 1 January."""
    return np.minimum((dates.day_of_year.to_numpy() - 1) // 7, YEAR - 1)


def yearly_shapes(table: pd.DataFrame) -> pd.DataFrame:
    """Each series' usual rise and fall over the weeks of the year, free of its size and its trend."""
    roots = (table / table.mean().replace(0, 1)) ** POWER
    trend = roots.rolling(2 * YEAR + 1, center=True, min_periods=1).mean()
    shapes = (roots - trend).groupby(week_of_year(table.index)).mean().reindex(range(YEAR))
    # The weeks that were never reported are most often the lull.
    shapes = shapes.fillna(shapes.min()).fillna(0)
    around = pd.concat([shapes] * 3).rolling(SMOOTHED_WEEKS, center=True).mean()
    return around.iloc[YEAR : 2 * YEAR]


def troughs(table: pd.DataFrame) -> pd.Series:
    """The week of the year in which each series is usually lowest. Short series go by the long ones."""
    shapes, is_long = yearly_shapes(table), table.count() >= YEAR
    own = shapes.idxmin()
    return own.where(is_long, shapes.loc[:, is_long].mean(axis=1).idxmin()) if is_long.any() else own


def season_years(dates: pd.DatetimeIndex, trough: int) -> np.ndarray:
    """The calendar year in which each date's season-year began."""
    return dates.year.to_numpy() - (week_of_year(dates) < trough)


def thresholds(table: pd.DataFrame, setting: Threshold, starts: pd.Series | None = None) -> pd.DataFrame:
    """For each place its `value`, NaN with too few weeks, and its `origin`: set or estimated."""
    given = dict(setting or ()) if isinstance(setting, tuple | None) else dict.fromkeys(table, setting)
    found = {place: (float(given[place]), "set") for place in table if place in given}
    if others := [place for place in table if place not in given]:
        starts = troughs(table) if starts is None else starts
        found |= {place: (estimate_threshold(table[place], starts[place]), "estimated") for place in others}
    return pd.DataFrame(list(found.values()), list(found), ["value", "origin"])


def estimate_threshold(series: pd.Series, trough: int) -> float:
    """The mean of the last seasons' quiet weeks, plus two standard deviations."""
    years = season_years(series.index, trough)
    earlier = [season.dropna() for _, season in series[years < years[-1]].groupby(years[years < years[-1]])]
    seasons = [season for season in earlier if len(season) >= FEWEST_WEEKS] or [series.dropna()]
    if len(seasons[-1]) < FEWEST_WEEKS:
        return np.nan
    quiet = pd.concat(
        [season[season <= QUIET_SHARE * YEAR * season.mean()] for season in seasons[-BASELINE_SEASONS:]]
    )
    return float(quiet.mean() + 2 * quiet.std(ddof=0))
