"""Where a week lies in the year, and the holidays that close clinics and schools."""

import functools

import numpy as np
import pandas as pd
from holidays import country_holidays

YEAR = 365.25


def year_phase(dates: pd.DatetimeIndex) -> np.ndarray:
    """From 0 to 1, starting in August, so that the northern winter is in one piece."""
    return ((dates.day_of_year.to_numpy() - 213) % YEAR) / YEAR


def harmonics(dates: pd.DatetimeIndex, count: int) -> np.ndarray:
    angles = 2 * np.pi * year_phase(dates)[:, None] * np.arange(1, count + 1)
    return np.hstack([np.sin(angles), np.cos(angles)])


def holiday_weeks(dates: pd.DatetimeIndex) -> np.ndarray:
    """The share of each holiday that falls in each week. Models learn whether it matters to a series."""
    ends = dates.to_numpy().astype("datetime64[D]")
    days = np.array([holiday_days(year) for year in range(dates[0].year - 1, dates[-1].year + 1)])
    ago = (ends[:, None, None, None] - days).astype(int)
    return ((ago >= 0) & (ago < 7)).mean(axis=3).sum(axis=1)


@functools.cache
def holiday_days(year: int) -> np.ndarray:
    """Four days each of Christmas, New Year, Thanksgiving and the lunar new year."""
    lunar = country_holidays("CN", years=year, language="en_US").get_named("Spring Festival")
    thanksgiving = np.busday_offset(f"{year}-11", 3, roll="forward", weekmask="Thu")
    firsts = [
        f"{year}-12-24",
        f"{year}-12-29",
        thanksgiving - 1,
        sorted(lunar)[len(lunar) // 2 - 2] if lunar else f"{year}-02-04",
    ]
    return np.array(firsts, dtype="datetime64[D]")[:, None] + np.arange(4)
