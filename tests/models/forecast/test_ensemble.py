import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from models.forecast.ensemble.blending import earned_share, member_weights
from models.forecast.ensemble.calendar import holiday_terms
from models.forecast.ensemble.features import describe
from models.forecast.ensemble.intervals import calibrated_shape
from models.forecast.forecaster import Forecaster
from models.forecast.options import ForecastOptions
from models.forecast.outlook import OutlookForecaster
from models.forecast.quantiles import LEVELS

DAY = pd.Timestamp("2021-03-13")
WEEK = pd.Timedelta(weeks=1)
NONE = pd.DataFrame()
OPTIONS = ForecastOptions(horizons=(0, 1))

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def forecast(series, covariates=NONE, history=None, day=DAY):
    return Forecaster(series, covariates, OPTIONS, history=history).forecast("ensemble", day)


def level(table, which):
    return table[table["level"] == which].groupby("location")["value"].first()


def noisy(weeks, seed=0, around=100):
    return around * np.exp(0.05 * np.random.default_rng(seed).standard_normal(weeks))


@pytest.fixture
def world(facts):
    """Two places, a covariate and a related series, which all run ten weeks past DAY."""
    end = DAY + 10 * WEEK
    series = pd.concat([facts(noisy(70, seed), end, location=f"place {seed}") for seed in (1, 2)])
    return series, facts(noisy(70, 3), end, variable="searches"), facts(noisy(120, 4), end)


def test_changing_data_after_the_reference_date_changes_nothing(world):
    def changed(table, last_seen):
        later_weeks = table.assign(value=table["value"].where(table["date"] <= last_seen, 5000.0))
        later_release = table.assign(
            value=1.0, known_at=table["known_at"].clip(lower=DAY + pd.Timedelta(days=1))
        )
        return pd.concat([later_weeks, later_release[later_release["date"] <= DAY]])

    series, covariates, history = world
    altered = forecast(changed(series, DAY - WEEK), changed(covariates, DAY), changed(history, DAY - WEEK))
    assert_frame_equal(altered, forecast(*world), check_exact=True)


def test_a_forecast_does_not_depend_on_where_the_backtest_began(world):
    series, covariates, history = world
    forecaster = Forecaster(series, covariates, OPTIONS, history=history)
    for weeks in (-9, -1, 3):
        forecaster.forecast("ensemble", DAY + weeks * WEEK)
    assert_frame_equal(forecaster.forecast("ensemble", DAY), forecast(*world), check_exact=True)


def test_low_first_reports_are_learned_from_earlier_releases(facts):
    final = facts(noisy(40))
    first = final.assign(value=0.8 * final["value"], known_at=final["date"] + WEEK)
    table = forecast(pd.concat([first, final.assign(known_at=final["date"] + 2 * WEEK)]))
    assert level(table, 0.5).item() == pytest.approx(100, rel=0.06)


def test_a_covariate_that_leads_the_series_is_used(facts):
    values = 100 * np.exp(0.1 * np.random.default_rng(0).standard_normal(71).cumsum())
    values[-1] = 1.25 * values[-2]
    table = forecast(facts(values[:-1]), facts(values, DAY, variable="searches"))
    assert level(table, 0.5).item() == pytest.approx(values[-1], rel=0.08)


def with_value(values, position, value):
    values[position] = value
    return values


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        pytest.param(np.zeros(40), 0, id="all zeros"),
        pytest.param(np.full(40, 7.0), 7, id="constant"),
        pytest.param([100.0], 100, id="one week"),
        pytest.param(noisy(20), 100, id="20 weeks"),
        pytest.param(with_value(noisy(40), [5, 6, *range(15, 28), 38], np.nan), 100, id="gaps"),
        pytest.param(with_value(noisy(40), -1, 10_000), 100, id="wild newest value"),
        pytest.param(with_value(noisy(40), -1, 0), 100, id="newest value wrongly zero"),
        pytest.param(with_value(noisy(40), -3, 1e9), 100, id="wild earlier value"),
        pytest.param(with_value(noisy(20), -1, 10_000), 100, id="wild value in a short series"),
    ],
)
def test_a_hard_series_gets_a_sensible_forecast(facts, values, expected):
    table = forecast(facts(values))
    assert level(table, 0.5).item() == pytest.approx(expected, rel=0.1, abs=1e-6)
    assert level(table, 0.025).item() <= expected <= level(table, 0.975).item() <= 3 * expected + 1


def test_a_leap_is_believed_once_a_second_week_confirms_it(facts):
    assert level(forecast(facts(with_value(noisy(40), [-2, -1], 1000))), 0.5).item() > 500


def test_a_new_place_is_forecast_and_one_that_stopped_is_not(facts):
    places = [
        facts(noisy(50), location="steady"),
        facts(noisy(2, around=10), location="new"),
        facts(noisy(30), DAY - 20 * WEEK, location="stopped"),
    ]
    assert level(forecast(pd.concat(places)), 0.5).to_dict() == pytest.approx(
        {"new": 10, "steady": 100}, rel=0.1
    )


@settings(max_examples=8)
@given(st.lists(st.none() | st.sampled_from([0, 1e-4, 1, 3, 1e7]), max_size=14), st.floats(0, 1e6))
def test_any_series_gives_finite_ordered_quantiles(facts, earlier, last):
    values = forecast(facts([*earlier, last]))["value"].to_numpy().reshape(-1, len(LEVELS))
    assert np.isfinite(values).all()
    assert (np.diff(values) >= 0).all()
    assert values.min() >= 0


def test_no_feature_looks_past_its_week():
    roots, neighbours = np.random.default_rng(0).random((30, 3)), np.ones((3, 3))
    whole = describe(roots, neighbours)
    for name, feature in describe(roots[:20], neighbours).items():
        np.testing.assert_allclose(feature, whole[name][:20], err_msg=name)


def test_holidays_fall_in_their_weeks():
    christmas, lunar = holiday_terms(pd.to_datetime(["2024-12-28", "2025-02-01"]), step=1)
    assert (christmas[:4].tolist(), lunar[:4].tolist()) == ([1, 0, 0, 0], [0, 0, 0, 1])


def test_weight_follows_a_long_record_but_not_a_short_one():
    errors = np.random.default_rng(0).standard_normal((1, 104, 1, 1)) * np.reshape([1, 1.3], (2, 1, 1, 1))
    long, short = (
        member_weights(errors[:, :weeks], np.ones((weeks, 1, 1)), np.ones(2)) for weeks in (104, 2)
    )
    assert long[0] > 10 * long[1]
    assert short[0] < 2 * short[1]


def test_a_correction_earns_a_share_only_by_explaining_errors():
    errors, noise = np.random.default_rng(0).standard_normal((2, 104, 1, 1))
    assert earned_share(errors, errors + 0.3 * noise, np.ones_like(errors)) > 0.8
    assert earned_share(errors, noise, np.ones_like(errors)) < 0.1


@pytest.mark.parametrize("size", [0.3, 4])
def test_intervals_widen_or_narrow_until_they_cover(size):
    scores = size * np.random.default_rng(0).standard_normal((26, 4, 50))
    shape = dict(zip(LEVELS, calibrated_shape(scores, np.ones_like(scores)), strict=True))
    assert (np.abs(scores) < shape[0.975]).mean() == pytest.approx(0.95, abs=0.04)
    assert (np.abs(scores) < shape[0.75]).mean() == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("values", [[*[0] * 30, 2, 9, 40], [*noisy(60, around=12), 25, 70, 200, 600]])
def test_an_outbreak_beyond_all_experience_is_forecast_to_go_on(facts, values):
    assert level(forecast(facts(values)), 0.5).item() > values[-1]


def test_a_place_that_returns_at_another_level_is_believed(facts):
    seasonal = facts([*noisy(40), *[np.nan] * 14, 400], location="seasonal")
    medians = level(forecast(pd.concat([seasonal, facts(noisy(55), location="steady")])), 0.5)
    assert medians["seasonal"] > 200
    assert medians["steady"] == pytest.approx(100, rel=0.1)


def test_an_ignored_newest_value_is_named_and_kept_out_of_the_probabilities(facts):
    forecaster = OutlookForecaster(facts(with_value(noisy(60), -1, 9000)), NONE, OPTIONS)
    table = forecaster.forecast("ensemble", DAY)
    chances = forecaster.outlook(table, DAY.date(), "rate").groupby("output_type_id")["value"].first()
    assert "9000" in forecaster.doubts(DAY)[0]
    assert level(table, 0.975).item() > 150
    assert 0.2 < chances["rise"] < 0.8
    assert chances[f"{DAY - WEEK:%Y-%m-%d}"] < 0.5
