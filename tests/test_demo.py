from pathlib import Path

import pandas as pd

from pipelines.demo import world
from pipelines.home import Home
from pipelines.registry import Registry
from tests.support import day, export, tocsin


def test_the_demo_publishes_catches_the_bad_values_and_says_simulated(tmp_path):
    summary = tocsin(tmp_path / "unused", "demo", "--home", tmp_path / "demo").stdout
    assert "All of this is simulated" in summary
    home = Home(tmp_path / "demo")
    forecasts = export(home, "forecasts")
    assert len(forecasts) > 0
    assert forecasts["simulated"].all()
    assert "Dropped stale weather: sunshine" in forecasts["notes"][0]
    assert sorted(export(home, "quarantine")["variable"]) == ["clinic_rate", "humidity", "ili_pmp"]

    events = export(home, "events")
    assert events["simulated"].all()
    cholera = events.query("country == 'MWI'")
    assert cholera[["status", "cases", "deaths", "articles"]].values.tolist() == [["updated", 412, 9, 8]]
    assert "This week's events (simulated)" in summary

    series = export(home, "outbreak_series_history")
    assert series["simulated"].all()
    assert {"swapped columns", "vandalism", "impossible jump"} <= set(series["flag"])

    assert len(export(home, "risk_map_files").query("is_current == 1 and geotiff.notna()")) == 1
    assert set(export(home, "review_queue").query("is_current == 1")["why"]) == {"audit", "unscored"}

    farms = export(home, "farm_risk").sort_values("rank")
    assert "vehicle" in farms["reason"].iloc[0]
    page = Path(summary.splitlines()[-1].split("bulletin", 1)[1].strip()).read_text(encoding="utf-8")
    assert all(
        f'<section id="{name}"' in page for name in ("forecast", "events", "wikipedia", "maps", "farms")
    )
    assert not [farm for farm in farms["farm_id"] if f">{farm}<" in page or f" {farm}" in page]

    registry = Registry(home)
    runs = registry.client.search_runs([registry.experiment("forecast")])
    assert all("simulated" in run.info.run_name and run.info.status == "FINISHED" for run in runs)
    assert {run.data.params["method"] for run in runs} >= {
        "persistence",
        "glm",
        "lasso",
        "arima",
        "fnn",
        "bma",
    }


def test_the_demo_keeps_out_of_a_real_home(home):
    assert "home for real data" in tocsin(home.path, "demo", "--home", home.path, succeeds=False).stderr


def test_a_later_world_begins_as_an_earlier_one_did():
    earlier = world.clinic_rate(day("2026-05-05"))
    pd.testing.assert_series_equal(
        world.clinic_rate(day("2026-09-09"))[: len(earlier)], earlier, check_freq=False
    )
