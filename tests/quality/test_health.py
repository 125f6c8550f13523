import pandas as pd

from pipelines.quality.health import record_health
from tests.support import at, export, load, wave


def test_freshness_gaps_and_jumps_are_judged_for_each_place(home):
    jumping = wave()
    jumping.loc[129, "value"] = 900
    places = {
        "fine": wave(),
        "stopped": wave().iloc[:-3],
        "gappy": wave().drop([120, 121]),
        "jumping": jumping,
    }
    load(home, pd.concat([series.assign(location=name) for name, series in places.items()]))
    record_health(home, "influenza_forecast", at("2025-03-21"), "run")
    health = export(home, "source_health").set_index("location")[["status", "gaps", "jumps"]]
    assert {name: tuple(row) for name, row in health.iterrows()} == {
        "fine": ("fresh", 0, 0),
        "stopped": ("stale", 0, 0),
        "gappy": ("fresh", 2, 0),
        "jumping": ("fresh", 0, 1),
    }


def test_last_weeks_release_sent_again_is_not_fresh(home):
    load(home, wave(), known_at="2025-03-20")
    load(home, wave().iloc[::-1], known_at="2025-03-27")
    record_health(home, "influenza_forecast", at("2025-03-28"), "run")
    assert export(home, "source_health")["status"].tolist() == ["stale"]


def test_a_repeat_changes_no_row(home):
    load(home, wave())
    record_health(home, "influenza_forecast", at("2025-03-21"), "first")
    record_health(home, "influenza_forecast", at("2025-03-21"), "second")
    assert export(home, "source_health")["run_id"].tolist() == ["first"]
