"""Ten weeks of a profile through the commands, from `init` on, with a missed week and an outage."""

from pathlib import Path

import pandas as pd

from pipelines import clock
from pipelines.home import Home
from pipelines.registry import Registry
from tests.loopback import Loopback, Reply
from tests.profiles.services import on_loopback, play_news
from tests.support import export, tocsin

FRIDAYS = pd.date_range("2025-01-17", periods=10, freq="7D")
MISSED, OUTAGE = FRIDAYS[3], FRIDAYS[6]
OTHER_CLOCK = Path(__file__).with_name("other_clock")


def run_ten_weeks(path, profile, play, monkeypatch):
    tocsin(path, "init", "--profile", profile)
    monkeypatch.setenv("PYTHONPATH", str(OTHER_CLOCK), prepend=":")
    with Loopback() as server:
        settings = path / "tocsin.toml"
        settings.write_text(on_loopback(settings.read_text(), server))
        home = Home(path)
        for today in FRIDAYS.drop(MISSED):
            monkeypatch.setenv("SECONDS_BEHIND", str((clock.now() - today.replace(hour=13)).total_seconds()))
            server.forget()
            if today == OUTAGE:
                server.script("/", Reply(status=503))
                tocsin(path, "run", succeeds=False)
                assert_outage_is_named(home)
            else:
                play(server, today)
                play_news(server, FRIDAYS[today >= FRIDAYS])
                tocsin(path, "run")
                assert "failed" not in set(export(home, "source_health").query("is_current == 1")["status"])
    assert_nothing_lost_or_doubled(home)


def assert_outage_is_named(home):
    failed = export(home, "loads").query("status != 'stored'")
    assert set(failed["feed"]) == set(home.settings.feeds)
    forecasts = export(home, "forecasts").query("is_current == 1")
    assert set(forecasts["as_of"]) == {OUTAGE - pd.Timedelta(weeks=1)}
    assert forecasts["stale"].notna().all()
    assert "Loading news failed" in export(home, "events").query("is_current == 1")["notes"].iloc[0]
    assert {"failed source", "failed run"} <= set(export(home, "alerts")["kind"])


def assert_nothing_lost_or_doubled(home):
    forecasts, published = export(home, "forecasts"), FRIDAYS.drop([MISSED, OUTAGE])
    editions = forecasts.drop_duplicates("edition_id")
    assert editions["as_of"].tolist() == list(published)
    assert editions["stale"].isna().iloc[-1]
    assert len(Registry(home).versions("forecast")) == len(published)
    assert len(Registry(home).versions("news")) == 1

    target = export(home, "ili").query("variable == @home.settings.forecast.target")
    assert set(target["date"].drop_duplicates().sort_values().diff().dropna()) == {pd.Timedelta(weeks=1)}
    assert not target.duplicated(["location", "date", "value"]).any()
    assert export(home, "forecast_scores")["as_of"].nunique() == len(published) - 1

    assert len(export(home, "news")) == 2 * len(FRIDAYS)
    assert len(export(home, "wikipedia")) == len(FRIDAYS)
    assert export(home, "events").query("is_current == 1")["cases"].tolist() == [10 * len(FRIDAYS)]
    assert len(list((home.path / "bulletins").glob("*.html"))) == len(FRIDAYS) - 1
