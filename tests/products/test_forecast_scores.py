import pandas as pd
import pytest

from pipelines.products.forecast.scores import update_scores
from pipelines.warehouse.loads import retract
from tests.support import command, export, load, revised, run, wave


def week(home, as_of):
    run(home, as_of)
    return update_scores(home.warehouse)


def test_scores_follow_the_truth_as_it_arrives_is_revised_and_is_retracted(home):
    load(home, wave(), known_at="2025-03-20")
    assert week(home, "2025-03-21") == 0
    assert export(home, "forecast_scores").empty

    load(home, wave("2025-03-22"), known_at="2025-03-27")
    assert week(home, "2025-03-28") == 1
    first = export(home, "forecast_scores")
    assert list(first["observed"]) == [wave("2025-03-22")["value"].iloc[-1]]
    assert update_scores(home.warehouse) == 0

    wrong = load(home, revised(wave("2025-03-22")), known_at="2025-03-29")
    assert week(home, "2025-03-29") == 1
    (row,) = export(home, "forecast_scores").itertuples()
    assert (row.observed, row.coverage_95, row.underprediction) == (9, 0, 0)
    assert row.wis == pytest.approx(row.dispersion + row.overprediction)
    assert row.skill == pytest.approx(1 - row.wis / row.baseline_wis)

    assert week(home, "2025-03-28") == 0
    assert list(export(home, "forecast_scores")["observed"]) == [9]

    with home.warehouse.writing() as connection:
        retract(connection, wrong)
    update_scores(home.warehouse)
    pd.testing.assert_frame_equal(export(home, "forecast_scores"), first)


def test_the_view_and_the_backtest_agree_even_on_a_week_replayed_late(home, save, tmp_path):
    load(home, wave())
    week(home, "2025-03-21")
    assert week(home, "2025-02-15") == 4
    command(
        *("backtest", save(wave()), "--from", "2025-02-15", "--to", "2025-02-15", "--model", "lasso"),
        *("--set", "error_weeks=6", "--scores", tmp_path / "scores.csv"),
    )
    tested = pd.read_csv(tmp_path / "scores.csv").query("model == 'lasso'").reset_index(drop=True)
    shared = tested.columns.drop(["model", "rmse", "forecasts"])
    pd.testing.assert_frame_equal(export(home, "forecast_scores")[shared], tested[shared], check_dtype=False)
