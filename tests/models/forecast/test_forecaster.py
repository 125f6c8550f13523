"""What a forecast may see, and what it may depend on."""

import datetime as dt
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from models.errors import TocsinError
from models.forecast import MODELS
from models.forecast.base import Model
from models.forecast.forecaster import Forecaster
from models.forecast.options import ForecastOptions
from models.forecast.quantiles import LEVELS

DAY = pd.Timestamp("2021-01-30")
WEEK = pd.Timedelta(weeks=1)
NONE = pd.DataFrame()
QUICK = ForecastOptions(horizons=(0, 1), window=30, error_weeks=2, bma_weeks_near=8, arima_search_weeks=52)


def medians(table):
    return table.loc[table["level"] == 0.5, "value"].tolist()


def revised(facts, known_at):
    return pd.concat([facts, facts.assign(value=facts["value"] * 3, known_at=known_at)])


@pytest.mark.parametrize("model", ["persistence", "bma"])
@pytest.mark.parametrize("imported_at_once", [False, True])
def test_later_data_and_later_releases_change_nothing(wave, rain, model, imported_at_once):
    def known_then(facts):
        facts = facts[facts["date"] <= DAY]
        return facts.assign(known_at=DAY) if imported_at_once else facts

    def with_future(facts):
        newcomer = facts.assign(location="elsewhere", known_at=DAY + pd.Timedelta(days=1))
        future = facts[facts["date"] > DAY].assign(value=99.0, known_at=DAY - WEEK)
        return pd.concat([revised(known_then(facts), DAY + pd.Timedelta(days=1)), future, newcomer])

    cache = {}
    plain = Forecaster(known_then(wave), known_then(rain), QUICK, cache).forecast(model, DAY)
    fits = len(cache)
    series = with_future(wave)
    series.loc[series["date"] == DAY, "value"] = 99.0

    assert_frame_equal(Forecaster(series, with_future(rain), QUICK, cache).forecast(model, DAY), plain)
    assert len(cache) == fits


def test_forecast_does_not_depend_on_earlier_calls_or_the_cache(wave, rain):
    cache = {}
    busy = Forecaster(wave, rain, QUICK, cache)
    busy.forecast("bma", DAY + WEEK)
    busy.past_forecast("fnn", DAY - WEEK)
    alone = Forecaster(wave, rain, QUICK).forecast("bma", DAY)

    assert_frame_equal(busy.forecast("bma", DAY), alone, check_exact=True)
    assert_frame_equal(Forecaster(wave, rain, QUICK, cache).forecast("bma", DAY), alone, check_exact=True)


def test_next_week_adds_one_fit_even_after_a_revision(wave, rain):
    cache = {}
    Forecaster(wave[wave["date"] <= DAY], rain[rain["date"] <= DAY], QUICK, cache).forecast("lasso", DAY)
    Forecaster(wave, rain, QUICK, cache).forecast("lasso", DAY - WEEK)
    fits = len(cache)
    Forecaster(revised(wave, DAY + WEEK), rain, QUICK, cache).forecast("lasso", DAY + WEEK)
    assert len(cache) == fits + 1


def test_damaged_cache_and_changed_settings_are_fitted_afresh(wave):
    cache = {}
    first = Forecaster(wave, NONE, QUICK, cache).forecast("lasso", DAY)
    damaged = {key: body[:-3] for key, body in cache.items()}
    harsher = QUICK.model_copy(update={"lasso_penalty": 0.9})

    assert_frame_equal(Forecaster(wave, NONE, QUICK, damaged).forecast("lasso", DAY), first)
    assert medians(Forecaster(wave, NONE, harsher, cache).forecast("lasso", DAY)) != medians(first)


def test_cache_that_cannot_be_written_changes_no_forecast(wave):
    class FullDisk(dict):
        def __setitem__(self, key, body):
            raise OSError("no space left")

    table = Forecaster(wave, NONE, QUICK, FullDisk()).forecast("lasso", DAY)
    assert_frame_equal(table, Forecaster(wave, NONE, QUICK).forecast("lasso", DAY))


def test_warm_cache_imports_no_modelling_library(wave, tmp_path):
    cache = {}
    Forecaster(wave, NONE, QUICK, cache).forecast("bma", DAY)
    pd.to_pickle((wave, NONE, QUICK, cache), tmp_path / "arguments")
    script = f"""
import sys
import models.forecast.options
assert "pandas" not in sys.modules
import pandas
from models.forecast.forecaster import Forecaster
Forecaster(*pandas.read_pickle(sys.argv[1])).forecast("bma", pandas.Timestamp("{DAY}"))
assert not {{"torch", "pmdarima", "statsmodels", "sklearn"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "arguments"], check=True)


@pytest.mark.parametrize(("lead_days", "factor"), [(-1, 1), (1, 1), (2, 3)])
def test_lead_days_move_the_cutoff(wave, lead_days, factor):
    series = revised(wave, DAY + pd.Timedelta(days=2, hours=23))
    table = Forecaster(series, NONE, QUICK, lead_days=lead_days).forecast("persistence", DAY)
    assert medians(table) == [factor * wave.set_index("date")["value"][DAY - WEEK]] * 2


def test_past_forecast_uses_the_release_of_its_time(wave):
    then = revised(wave, DAY - WEEK)
    now = pd.concat([then, wave.assign(value=1.0, known_at=DAY + WEEK)])
    past = Forecaster(now, NONE, QUICK).past_forecast("glm", DAY)
    assert_frame_equal(past, Forecaster(then, NONE, QUICK).forecast("glm", DAY))


def test_past_forecast_of_imported_history_uses_first_releases(wave, rain):
    later = DAY + 10 * WEEK
    imported = Forecaster(*(revised(f.assign(known_at=later), later + WEEK) for f in (wave, rain)), QUICK)

    assert_frame_equal(
        imported.past_forecast("lasso", DAY), Forecaster(wave, rain, QUICK).forecast("lasso", DAY)
    )
    with pytest.raises(TocsinError, match="no recent value"):
        imported.forecast("lasso", DAY)


def test_week_53_is_neither_lost_nor_doubled(facts):
    series = facts(np.arange(40), end="2021-01-02")
    table = Forecaster(series, NONE, ForecastOptions()).forecast("persistence", dt.date(2020, 12, 26))

    assert list(table["target_end_date"].unique()) == list(pd.date_range("2020-12-26", periods=4, freq="7D"))
    assert medians(table) == [37] * 4


def test_reference_date_must_lie_on_the_series_weekday(wave):
    with pytest.raises(TocsinError, match="Friday"):
        Forecaster(wave, NONE, QUICK).forecast("persistence", dt.date(2021, 1, 29))


def test_stale_covariates_are_named_and_change_nothing(wave, rain, facts):
    old = facts(np.arange(50), end="2020-02-01", variable="sunshine")
    searches = facts(np.arange(50) % 7, end=DAY - 2 * WEEK, variable="flu")
    current = pd.concat([rain[rain["date"] <= DAY - pd.Timedelta(days=5)], searches])
    forecaster = Forecaster(wave, pd.concat([old, current]), QUICK)

    use = forecaster.covariate_use(DAY)
    assert (use.used, use.stale) == (["flu", "rain"], {"sunshine": dt.date(2020, 2, 1)})
    assert_frame_equal(forecaster.forecast("glm", DAY), Forecaster(wave, current, QUICK).forecast("glm", DAY))


@pytest.mark.parametrize("model", ["glm", "lasso"])
def test_late_covariate_is_aligned_alike_in_training_and_forecast(facts, model):
    signal = np.random.default_rng(3).uniform(20, 60, 80)
    signal[-1] = 50
    series = facts(signal[:-1], end=DAY - WEEK)
    two_weeks_ahead = facts(signal, end=DAY - 2 * WEEK, variable="searches")
    options = ForecastOptions(horizons=(0,), error_weeks=0)
    assert medians(Forecaster(series, two_weeks_ahead, options).forecast(model, DAY)) == pytest.approx(
        [50], 0.05
    )


def test_covariates_apply_to_their_own_place_or_everywhere(wave, rain):
    series = pd.concat([wave.assign(location="a"), wave.assign(location="b")])

    def by_place(covariates):
        table = Forecaster(series, covariates, QUICK).forecast("lasso", DAY)
        return [medians(part) for _, part in table.groupby("location")]

    alone = medians(Forecaster(wave, rain.assign(location="station"), QUICK).forecast("lasso", DAY))
    without = by_place(NONE)[0]
    assert alone != without
    assert by_place(rain) == [alone, alone]
    assert by_place(rain.assign(location="a")) == [alone, without]


def test_place_that_stopped_reporting_is_left_out(wave):
    series = pd.concat([wave.assign(location="a"), wave.head(30).assign(location="b")])
    assert set(Forecaster(series, NONE, QUICK).forecast("persistence", DAY)["location"]) == {"a"}


class Pooled(Model):
    def quantiles(self, week):
        crossing = week.known.series.iloc[-1].mean() * (0.5 - LEVELS)
        return dict.fromkeys(week.known.places, np.tile(crossing, (len(self.options.horizons), 1)))


def test_a_models_own_quantiles_are_sorted_and_never_negative(wave, monkeypatch):
    monkeypatch.setattr("models.forecast.forecaster.MODELS", {"glm": Pooled})
    values = Forecaster(wave, NONE, QUICK).forecast("glm", DAY).query("horizon == 0")["value"]
    assert values.is_monotonic_increasing
    assert values.min() == 0 < values.max()


def test_unknown_model_lists_the_choices(wave):
    with pytest.raises(TocsinError, match=", ".join(MODELS)):
        Forecaster(wave, NONE, QUICK).forecast("oracle", DAY)
