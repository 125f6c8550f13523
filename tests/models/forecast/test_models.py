import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from models.errors import TocsinError
from models.forecast import MODELS
from models.forecast.bma import average
from models.forecast.forecaster import Forecaster
from models.forecast.lasso import Lasso
from models.forecast.metrics import score
from models.forecast.options import ForecastOptions

DAY = pd.Timestamp("2021-03-13")
NONE = pd.DataFrame()
QUICK = ForecastOptions(horizons=(0, 2), window=40, error_weeks=1, bma_weeks_near=8, bma_weeks_far=8)
NOISE = np.random.default_rng(0).uniform(4, 6, 20)
HARD_SERIES = {
    "zeros": np.zeros(20),
    "constant": np.full(20, 3.0),
    "gaps": np.where(np.isin(np.arange(20), [9, 19]), np.nan, NOISE),
    "one wild value": np.where(np.arange(20) == 15, 5000, NOISE),
}


def assert_valid(table, horizons):
    values = table["value"].to_numpy().reshape(len(horizons), 23)
    assert np.isfinite(values).all()
    assert (values >= 0).all()
    assert (np.diff(values) >= 0).all()
    return values[:, 11]


@pytest.mark.parametrize("name", HARD_SERIES)
def test_every_model_copes_with_a_hard_series(facts, name):
    forecaster = Forecaster(facts(HARD_SERIES[name]), NONE, QUICK)
    for model in MODELS:
        medians = assert_valid(forecaster.forecast(model, DAY), QUICK.horizons)
        assert medians.max() <= 2 * np.nanmax(HARD_SERIES[name])


@given(
    values=st.lists(st.floats(0, 1e7) | st.just(0.0) | st.just(np.nan), max_size=30),
    last=st.floats(0, 1e7),
    delay=st.integers(0, 2),
)
def test_quantiles_never_cross_or_go_negative(facts, values, last, delay):
    options = QUICK.model_copy(update={"delay": delay, "bma_members": ("lasso", "persistence")})
    forecaster = Forecaster(facts([*values, last], end=DAY - pd.Timedelta(weeks=delay)), NONE, options)
    assert_valid(forecaster.forecast("bma", DAY), options.horizons)
    assert list(assert_valid(forecaster.forecast("persistence", DAY), options.horizons)) == [last, last]


def test_short_history_is_refused_by_members_and_survived_by_the_average(facts):
    forecaster = Forecaster(facts([3, 4, 5]), NONE, QUICK)
    with pytest.raises(TocsinError, match="too few"):
        forecaster.forecast("glm", DAY)
    table = forecaster.forecast("bma", DAY)
    assert list(assert_valid(table, QUICK.horizons)) == [5, 5]
    assert table["value"].min() < 4 < 6 < table["value"].max()


def test_failing_member_is_dropped_and_logged(wave, monkeypatch, caplog):
    def forecast(members):
        options = QUICK.model_copy(update={"bma_members": members})
        return Forecaster(wave, NONE, options).forecast("bma", DAY)

    def fail(*_):
        raise RuntimeError("singular matrix")

    monkeypatch.setattr(Lasso, "predict_change", fail)
    pd.testing.assert_frame_equal(forecast(("glm", "lasso", "persistence")), forecast(("glm", "persistence")))
    assert caplog.messages == ["Dropped lasso from the average for all at 2021-03-13: singular matrix"]


@pytest.mark.parametrize("model", ["glm", "lasso", "fnn"])
def test_more_covariates_than_weeks_do_not_explode(wave, facts, model):
    noise = np.random.default_rng(4).normal(size=(110, 71))
    noise[:, -1] = 1e6
    covariates = pd.concat([facts(row, end=DAY, variable=f"term {n}") for n, row in enumerate(noise)])
    medians = assert_valid(Forecaster(wave, covariates, QUICK).forecast(model, DAY), QUICK.horizons)
    assert ((medians > 1) & (medians < 15)).all()


@pytest.mark.parametrize("model", ["glm", "lasso", "arima", "fnn"])
def test_each_member_beats_persistence_on_a_smooth_wave(wave, model):
    forecaster = Forecaster(wave, NONE, ForecastOptions(horizons=(2,), error_weeks=0))

    def rmse(name):
        forecasts = pd.concat([forecaster.forecast(name, day) for day in wave["date"].iloc[-14:-2:2]])
        return score(forecasts, wave, 5)["rmse"]

    assert rmse(model) < 0.8 * rmse("persistence")


def test_intervals_cover_a_random_walk(facts):
    series = facts((3 + np.random.default_rng(5).normal(0, 0.03, 200).cumsum()) ** 4)
    forecaster = Forecaster(series, NONE, ForecastOptions(horizons=(0,)))
    forecasts = pd.concat([forecaster.forecast("persistence", day) for day in series["date"].tail(100)])
    scores = score(forecasts, series, 5)
    assert 0.38 < scores["coverage_50"] < 0.62
    assert scores["coverage_95"] > 0.9


def test_average_follows_the_member_that_was_right():
    random = np.random.default_rng(6)
    truth = random.uniform(2, 9, 18)
    records = np.column_stack([random.uniform(2, 9, 18), truth + random.normal(0, 0.05, 18)])
    assert average(records, truth, np.array([3.0, 7.0])) == pytest.approx(7, abs=0.1)
    assert average(records[:5], truth[:5], np.array([3.0, 7.0])) == 5


@pytest.mark.parametrize(
    "wrong", [{"horizons": []}, {"horizons": "-1"}, {"window": 3}, {"bma_members": "bma"}, {"epochs": 3}]
)
def test_wrong_options_are_refused_by_name(wrong):
    with pytest.raises(ValidationError, match=next(iter(wrong))):
        ForecastOptions(**wrong)
