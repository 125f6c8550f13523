"""A simulated city: its weather, its influenza, and what its people search for."""

import datetime as dt
import zlib

import numpy as np
import pandas as pd
from scipy.signal import lfilter

SEED = 2027
START = dt.date(2022, 1, 2)


def noise(name: str, size: int, memory: float = 0.0) -> np.ndarray:
    """Each series has a stream of its own, so a longer world begins as a shorter one did."""
    shocks = np.random.default_rng([SEED, zlib.crc32(name.encode())]).standard_normal(size)
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks)


def weather(until: dt.date) -> pd.DataFrame:
    days = pd.date_range(START, until)
    summer = -np.cos(2 * np.pi * (days.day_of_year.to_numpy() - 20) / 365.25)
    warmth, damp = noise("warmth", len(days), 0.8), noise("damp", len(days), 0.6)
    mean = 23.5 + 6 * summer + 1.5 * warmth
    humidity = np.clip(77 + 4 * summer + 8 * damp, 30, 99)
    cloud = np.clip(68 + 18 * damp + 8 * noise("cloud", len(days)), 0, 100)
    return pd.DataFrame(
        {
            "pressure": 1013 - 7 * summer - 2 * warmth + noise("pressure", len(days), 0.7),
            "temperature_max": mean + 2.6 - 0.5 * damp,
            "temperature_mean": mean,
            "temperature_min": mean - 2 + 0.3 * damp,
            "dew_point": mean - (100 - humidity) / 5,
            "humidity": humidity,
            "cloud": cloud,
            "rainfall": np.clip(damp + 0.5 * summer - 0.3, 0, None) ** 2 * 15,
            "sunshine": (100 - cloud) / 9,
        },
        index=days,
    ).round(1)


def infections(until: dt.date) -> pd.Series:
    """Daily infections per 1,000 people, from an SIRS epidemic that the cold drives."""
    temperature = weather(until)["temperature_mean"]
    contact = 0.42 * np.exp(0.035 * (23.5 - temperature) + 0.12 * noise("contact", len(temperature), 0.98))
    susceptible, infectious, new_cases = 0.62, 0.002, []
    for rate in contact:
        new = rate * susceptible * (infectious + 1e-4)
        susceptible += (1 - susceptible - infectious) / 250 - new
        infectious += new - infectious / 3.5
        new_cases.append(1000 * new)
    return pd.Series(new_cases, temperature.index)


def whole_weeks(daily: pd.Series) -> pd.Series:
    weeks = daily.resample("W-SAT")
    return weeks.mean()[weeks.size() == 7]


def clinic_rate(until: dt.date) -> pd.Series:
    """People see a doctor some days after they fall ill, and so after they search."""
    visits = whole_weeks(infections(until).shift(5).bfill())
    return ((2 + 1.5 * visits) * np.exp(0.06 * noise("clinics", len(visits)))).round(1)


def interest(name: str, until: dt.date) -> pd.Series:
    daily = infections(until)
    return (1.5 + daily) * np.exp(0.2 * noise(name, len(daily), 0.5))
