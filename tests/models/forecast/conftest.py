import numpy as np
import pandas as pd
import pytest


def _facts(values, end="2021-03-06", days=7, location="all", variable="rate"):
    dates = pd.date_range(end=end, periods=len(values), freq=f"{days}D")
    columns = {"location": location, "variable": variable, "date": dates, "days": days}
    return pd.DataFrame(columns | {"value": np.asarray(values, float), "known_at": dates}).dropna()


@pytest.fixture(scope="session")
def facts():
    """Makes a long frame whose values are each known on their own date."""
    return _facts


@pytest.fixture
def wave():
    return _facts(6 + 3 * np.sin(np.arange(70) / 4) + np.random.default_rng(1).normal(0, 0.3, 70))


@pytest.fixture
def rain():
    return _facts(np.random.default_rng(2).gamma(1, 5, 490), days=1, variable="rain")
