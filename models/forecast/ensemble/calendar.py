"""Where a week lies in the year, and the holidays that close clinics and schools."""

import datetime as dt
import functools

import numpy as np
import pandas as pd
from holidays import country_holidays

YEAR = 365.25
HOLIDAY_DAYS = 4


def year_phase(dates: pd.DatetimeIndex) -> np.ndarray:
    """From 0 to 1, starting in August, so that the northern winter is in one piece."""
    return ((dates.day_of_year.to_numpy() - 213) % YEAR) / YEAR


def harmonics(dates: pd.DatetimeIndex, count: int) -> np.ndarray:
    angles = 2 * np.pi * year_phase(dates)[:, None] * np.arange(1, count + 1)
    return np.hstack([np.sin(angles), np.cos(angles)])


def holiday_terms(dates: pd.DatetimeIndex, step: int) -> np.ndarray:
    """The share of each holiday in each week, and in the week `step` later. A model learns from these
    whether a holiday matters to its series.
    """
    return terms_of_weeks(tuple(dates.to_numpy().astype("datetime64[D]").tolist()), int(step)).copy()


@functools.lru_cache(32)  # Every place of a week asks for the same.
def terms_of_weeks(ends: tuple[dt.date, ...], step: int) -> np.ndarray:
    return np.array([holiday_shares(end) + holiday_shares(end + dt.timedelta(weeks=step)) for end in ends])


@functools.cache
def holiday_shares(week_end: dt.date) -> tuple[float, ...]:
    starts = np.array([holiday_starts(week_end.year - 1), holiday_starts(week_end.year)])
    days_ago = (np.datetime64(week_end) - starts).astype(int)[..., None] - np.arange(HOLIDAY_DAYS)
    return tuple(((days_ago >= 0) & (days_ago < 7)).mean(axis=2).sum(axis=0))


@functools.cache
def holiday_starts(year: int) -> np.ndarray:
    """Christmas, New Year, Thanksgiving in the US, and the lunar new year."""
    thanksgiving = np.busday_offset(f"{year}-11", 3, roll="forward", weekmask="Thu")
    its_eve = thanksgiving - np.timedelta64(1, "D")
    lunar = country_holidays("SG", years=year, observed=False, language="en_US").get_named("Chinese New Year")
    return np.array([f"{year}-12-24", f"{year}-12-29", its_eve, min(lunar, default="NaT")], "datetime64[D]")
