import datetime as dt

import numpy as np
import pandas as pd
import pytest

from models.forecast.options import ForecastOptions
from models.forecast.outlook import OutlookForecaster, chance_above
from models.forecast.quantiles import LEVELS
from models.forecast.seasons import thresholds

END = "2021-03-06"
DAY = dt.date(2021, 3, 13)


def epidemics(peak_day, weeks=260):
    """A yearly epidemic, ten times the level between them."""
    days = pd.date_range(end=END, periods=weeks, freq="7D").day_of_year.to_numpy()
    noise = np.random.default_rng(3).normal(1, 0.03, weeks)
    return (2 + 20 * np.exp(8 * (np.cos(2 * np.pi * (days - peak_day) / 365.25) - 1))) * noise


def outlook(series, history=None, day=DAY, **settings):
    options = ForecastOptions(error_weeks=4, **settings)
    forecaster = OutlookForecaster(series, pd.DataFrame(), options, history=history)
    return forecaster.outlook(forecaster.forecast("persistence", day), day, "rate")


def peak_chances(rows):
    peaks = rows[rows["output_type"] == "pmf"]
    return pd.Series(peaks["value"].to_numpy(), pd.to_datetime(peaks["output_type_id"]))


def test_chances_are_read_off_the_quantiles():
    assert [chance_above(100 * LEVELS, bar) for bar in (0, 30, 200)] == pytest.approx([0.995, 0.7, 0.005])
    assert [chance_above(np.full(23, 4.0), bar) for bar in (3, 4)] == [1, 0]


@pytest.mark.parametrize(("peak_day", "peak"), [(15, "2021-01-15"), (200, "2021-07-19"), (120, "2021-04-30")])
def test_the_peak_is_found_in_any_hemisphere_whether_past_or_to_come(facts, peak_day, peak):
    chances = peak_chances(outlook(facts(epidemics(peak_day))))
    assert len(chances) in (52, 53)
    assert chances.sum() == pytest.approx(1)
    assert chances[abs(chances.index - pd.Timestamp(peak)) < pd.Timedelta(weeks=6)].sum() > 0.7


def test_a_short_series_borrows_its_season_from_related_history(facts):
    chances = peak_chances(outlook(facts(epidemics(200)[-12:]), history=facts(epidemics(200))))
    assert chances["2021-06-10":"2021-08-30"].sum() > 0.7


@pytest.mark.parametrize("values", [[0] * 120, [3] * 120, [4], [1, np.nan, np.nan, 5, 2, np.nan]])
@pytest.mark.parametrize("settings", [{}, {"horizons": [5], "delay": 2}, {"horizons": [0], "delay": 0}])
def test_hard_series_still_give_probabilities(facts, values, settings):
    day = dt.date.fromisoformat(END) + dt.timedelta(weeks=settings.get("delay", 1))
    rows = outlook(facts(values), day=day, **settings)
    assert rows.query("output_type != 'threshold'")["value"].between(0, 1).all()
    is_flat = len(set(values)) == 1
    assert peak_chances(rows).sum() == pytest.approx(0 if is_flat else 1)


def test_later_data_and_other_runs_change_nothing(facts):
    series, day = facts(epidemics(15)), dt.date(2020, 12, 5)
    altered = series.assign(value=series["value"].mask(series["date"] >= pd.Timestamp(day), 500))
    pd.testing.assert_frame_equal(outlook(series, day=day), outlook(altered, day=day))


def test_thresholds_are_set_or_else_estimated_for_each_place():
    values = epidemics(15)
    table = pd.DataFrame(
        {"small": values, "large": 100 * values, "given": values, "new": [np.nan] * 250 + [1] * 10},
        pd.date_range(end=END, periods=260, freq="7D"),
    )
    found = thresholds(table, ForecastOptions(season_threshold={"given": 7}).season_threshold)
    assert 2.2 < found["value"]["small"] < 6
    assert found["value"]["large"] == pytest.approx(100 * found["value"]["small"])
    assert list(found.loc["given"]) == [7, "set"]
    assert np.isnan(found["value"]["new"])
    assert set(thresholds(table, 5)["value"]) == {5}
