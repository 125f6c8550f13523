import numpy as np
import pandas as pd
import pytest

from models.forecast.metrics import mark_seasons, score
from models.forecast.quantiles import LEVELS


def forecasts_of(medians, width=0.0):
    table = medians.rename(columns={"date": "target_end_date"}).merge(
        pd.Series(LEVELS, name="level"), how="cross"
    )
    return table.assign(horizon=1, value=table["value"] + width * (table["level"] - 0.5))


def test_point_measures_overall_and_in_season(facts):
    truth = facts([0, 2, 6, 9, 7, 6, 2])
    scores = score(forecasts_of(facts([1, 2, 6, 7, 7, 8, 2])), truth, 5)

    assert scores["rmse"] == scores["rmse_h1"] == pytest.approx(np.sqrt(9 / 7))
    assert scores["mae"] == pytest.approx(5 / 7)
    assert scores["wis"] == pytest.approx(scores["mae"])
    assert scores["mape"] == pytest.approx((2 / 9 + 2 / 6) / 6)
    assert scores["mae_season"] == 1
    assert scores["peak_week_difference_season_h1"] == 2


def test_wis_equals_its_definition_by_intervals(facts):
    scores = score(forecasts_of(facts([10]), width=10), facts([13]), 5)
    alphas = 2 * LEVELS[:11]
    intervals = 10 * (1 - alphas) + 2 / alphas * np.maximum(3 - 5 * (1 - alphas), 0)

    assert scores["wis"] == pytest.approx((3 / 2 + (alphas / 2 * intervals).sum()) / 11.5)
    assert (scores["coverage_50"], scores["coverage_95"]) == (0, 1)


def test_season_needs_four_weeks_above_and_survives_a_missing_week(facts):
    marked = mark_seasons(facts([6, 6, 6, 5, 6, 6, np.nan, 6, 6, 1]), 5)
    assert marked["season"].notna().tolist() == [False] * 4 + [True] * 4 + [False]


def test_undefined_scores_are_nan(facts):
    quiet = score(forecasts_of(facts([1, 1])), facts([0, 0]), 5)
    assert np.isnan([quiet["mape"], quiet["correlation"], quiet["rmse_season"]]).all()
    assert np.isnan(list(score(forecasts_of(facts([1])), facts([1], end="2020-01-04"), 5).values())).all()
    assert np.isnan(list(score(forecasts_of(facts([1])).head(0), facts([]), 5).values())).all()


def test_seasons_match_the_papers_in_hong_kong(real_data):
    truth = pd.read_csv(real_data / "forecast/series/hk_gopc_2012_2015.csv", parse_dates=["date"])
    marked = mark_seasons(truth.assign(location="all"), 5)
    first, second = (season for _, season in marked[marked["date"] >= "2014-01-25"].groupby("season"))

    assert first["date"].iloc[[0, -1]].astype(str).tolist() == ["2014-01-25", "2014-04-19"]
    assert first.loc[first["is_peak"], "date"].astype(str).tolist() == ["2014-02-22"]
    assert second["date"].iloc[0] == pd.Timestamp("2014-12-27")
