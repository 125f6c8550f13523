import numpy as np
import pandas as pd
import pytest

from models.errors import TocsinError
from tests.support import command, table_of

WEEKS = pd.date_range("2020-06-06", periods=40, freq="7D")
SERIES = pd.DataFrame({"date": WEEKS, "value": np.round(6 + 3 * np.sin(np.arange(40) / 4), 2)})
BASELINE = ["--model", "persistence"]


def test_forecast_writes_hubverse_rows_for_the_coming_weeks(save):
    result = command("forecast", save(SERIES), "--horizons", "0,2", "--model", "glm", *BASELINE)
    table = table_of(result)

    assert ",".join(table) == (
        "reference_date,target,horizon,target_end_date,location,output_type,output_type_id,value"
    )
    assert table.groupby("target_end_date").size().to_dict() == {"2021-03-13": 23, "2021-03-27": 23}
    assert "persistence" in result.stderr


def test_backtest_compares_with_the_baseline_and_ignores_its_start(save, tmp_path):
    common = ["backtest", save(SERIES), "--to", "2021-02-06", "--model", "lasso", "--set", "error_weeks=3"]
    shown = command(*common, "--from", "2021-01-09", "--out", tmp_path / "long.csv").stdout
    short = table_of(command(*common, "--from", "2021-02-06"))

    assert all(word in shown for word in ("lasso", "persistence", "RMSE"))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "long.csv").tail(92).reset_index(drop=True), short)


def test_date_without_a_fresh_release_is_skipped(save):
    releases = [SERIES.head(n).assign(as_of=WEEKS[n], value=n) for n in (30, 32)]
    result = command(
        "backtest", save(pd.concat(releases)), "--from", "2021-01-02", "--to", "2021-01-16", *BASELINE
    )
    medians = table_of(result).query("output_type_id == 0.5 and horizon == 0")

    assert medians.set_index("reference_date")["value"].to_dict() == {"2021-01-02": 30, "2021-01-16": 32}
    assert "Skipped 2021-01-09" in result.stderr


def test_forecast_sees_a_release_made_after_its_reference_date(save):
    table = table_of(command("forecast", save(SERIES.assign(as_of="2021-04-01")), *BASELINE))
    assert set(table.query("output_type_id == 0.5")["value"]) == {SERIES["value"].iloc[-1]}


def test_bad_values_and_unusable_covariates_get_notices(save):
    series = SERIES.astype({"value": object})
    series.loc[[3, 5], "value"] = [-1, "many"]
    old = SERIES.head(9).rename(columns={"value": "sales"})
    covariates = ["--covariates", save(old, "a.csv"), "--covariates", save(old.assign(sales=1), "b.csv")]
    notices = command("forecast", save(series), *covariates, *BASELINE).stderr

    assert "left out 2 of 40 values. Line 5: -1 is negative" in notices
    assert "sales (ends 2020-08-01)" in notices
    assert "Different values for one date" in notices


@pytest.mark.parametrize(
    ("frame", "arguments", "message"),
    [
        (pd.concat([SERIES, SERIES.head(1).assign(value=1)]), [], "lines 2 and 42: different values"),
        (SERIES.rename(columns={"value": "a"}).assign(b=1), [], "--variable"),
        (SERIES.head(5), ["--model", "arima"], "arima gave no forecast"),
        (SERIES, ["--model", "oracle"], "no model called 'oracle'"),
        (SERIES, ["--horizons", "soon"], "horizons"),
        (SERIES, ["--set", "windw=3"], "windw"),
        (SERIES, ["--covariates", "absent.csv"], "Cannot read absent.csv"),
        (SERIES, ["--out", "absent/out.csv"], "folder that exists"),
    ],
)
def test_mistakes_are_named(save, frame, arguments, message):
    with pytest.raises(TocsinError, match=message):
        command("forecast", save(frame), *arguments)


def test_backtest_refuses_dates_in_the_wrong_order(save):
    with pytest.raises(TocsinError, match="none from 2021-02-06 to 2021-01-02"):
        command("backtest", save(SERIES), "--from", "2021-02-06", "--to", "2021-01-02")


def test_real_series_with_a_missing_week_gets_every_date(real_data):
    series = real_data / "forecast/series/hk_gopc_2012_2015.csv"
    dates = pd.read_csv(series, parse_dates=["date"])["date"]
    (gap,) = pd.date_range(dates.min(), dates.max(), freq="7D").difference(dates)
    period = ["--from", gap.date(), "--to", (gap + pd.Timedelta(weeks=3)).date()]
    table = table_of(command("backtest", series, *period, "--delay", 2, "--model", "glm"))
    assert table["reference_date"].nunique() == 4


def test_real_clinic_rate_with_trends_and_stale_weather(real_data):
    folder = real_data / "forecast"
    result = command(
        *("forecast", folder / "hk_ili/flux_data_2025w11.csv", "--model", "lasso"),
        *("--covariates", folder / "hk_trends/query_trend_2020_2025.csv"),
        *("--covariates", folder / "hko_weather/daily_KP_SUN_ALL.csv"),
    )
    table = table_of(result)

    assert set(table["reference_date"]) == {"2025-03-22"}
    assert table.query("output_type_id == 0.5")["value"].between(2, 15).all()
    assert "Stale at 2025-03-22" in result.stderr
