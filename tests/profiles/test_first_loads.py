"""Each profile as `tocsin init` writes it, with its services played on loopback."""

import json
import re
import tomllib
from itertools import count

import pandas as pd
import pytest
from pydantic import HttpUrl

from models.forecast import MODELS
from pipelines import clock
from pipelines.clock import RunTime
from pipelines.collect import collect
from pipelines.products.forecast.inputs import read_inputs
from pipelines.profiles import PROFILES, settings_text
from pipelines.sources.weather import hko
from tests.loopback import Loopback
from tests.news import item, notice, rss
from tests.revisions import api_page, growing, reply
from tests.sources.test_trends import EXPLORE
from tests.sources.test_weather import monthly_file
from tests.support import export, wave

TODAY = pd.Timestamp("2025-03-21")
WEEKS = wave(end="2025-03-15", weeks=60)
DAYS = pd.date_range(end="2025-03-20", periods=60)
WEEK = pd.Timedelta(weeks=1)
HTTP = "\n[http]\nretries = 0\nseconds_between_requests = 0\n"


@pytest.fixture
def server():
    with Loopback() as loopback:
        yield loopback


@pytest.fixture
def open_profile(make_home, server, monkeypatch):
    """Return a home whose feed NAME asks the loopback server, under /NAME, for everything."""
    ticks = count()
    monkeypatch.setattr(clock, "now", lambda: (TODAY + pd.Timedelta(seconds=next(ticks))).to_pydatetime())

    def local(name, options):
        changes = {key: f"{server.url}/{name}" for key, value in options if "://" in str(value)}
        if name == "rss":
            changes["urls"] = tuple(HttpUrl(f"{server.url}/rss{url.path}") for url in options.urls)
        return options.model_copy(update=changes | {key: 0 for key, _ in options if key == "pause_seconds"})

    def make(text):
        home = make_home(text + HTTP)
        feeds = {name: local(name, options) for name, options in home.settings.feeds.items()}
        home.settings = home.settings.model_copy(update={"feeds": feeds})
        return home

    return make


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def play_hong_kong(server):
    def observatory(request):
        address = request.path + request.query.get("dataType", "")
        title = next(words for code, words in hko.SERIES.values() if code in address)
        return monthly_file(title, *(f"{day:%Y,%m,%d},{1010 if 'MSLP' in address else 9},C" for day in DAYS))

    def timeline(_):
        sundays, interest = WEEKS["date"] - pd.Timedelta(days=6), len(server.requests)
        points = [{"time": str(int(day.timestamp())), "value": [interest]} for day in sundays]
        return ")]}',\n" + json.dumps({"default": {"timelineData": points}})

    def views(request):
        article = {"project": "zh.wikipedia", "article": request.path.split("/")[-4], "views": 50}
        return json.dumps({"items": [article | {"timestamp": f"{day:%Y%m%d}00"} for day in DAYS]})

    extract = {"stn": {"data": [{"month": 3, "dayData": [["20", "1010", *["9"] * 7]]}]}}
    server.script("/chp", csv(To=WEEKS["date"].dt.strftime("%d/%m/%Y"), ILI_FMC=WEEKS["value"]))
    server.script("/hko", observatory)
    server.script("/hko/dailyExtract", json.dumps(extract))
    server.script("/google_trends", EXPLORE)
    server.script("/google_trends/api/widgetdata", timeline)
    server.script("/wikimedia", views)


def play_united_states(server):
    def snapshot(request):
        level = request.query["geo_type"]
        return csv(
            signal=request.query["signal"],
            report_time="2025-03-21",
            geo_type=level,
            geo_value={"nation": "us", "hhs": "4", "state": "al"}[level],
            reference_time=WEEKS["date"],
            value=WEEKS["value"],
        )

    alabama = {"location": "01", "location_name": "Alabama"}
    first_reports = csv(
        as_of=WEEKS["date"][:-1],
        target="wk inc flu hosp",
        target_end_date=WEEKS["date"][:-1],
        observation=WEEKS["value"][:-1] * 0.9,
        **alabama,
    )
    server.script("/fluview", snapshot)
    server.script("/flusight/time-series", first_reports)
    server.script("/flusight/target-hospital", csv(**WEEKS, **alabama, weekly_rate=1))
    server.script("/flusight/target-ed", csv(date=WEEKS["date"], value=0.02, **alabama))


def collected_inputs(home, *sources):
    for source in sources:
        collect(home, source, "run", live=True)
    assert set(export(home, "loads")["status"]) == {"stored"}
    assert set(export(home, "loads")["feed"]) == set(home.settings.feeds) - {"who_don", "rss", "mediawiki"}
    inputs = read_inputs(home, RunTime.freeze(None))
    assert str(inputs.reference_date) == "2025-03-22"
    assert inputs.series["date"].nunique() == len(WEEKS)
    return inputs


def test_hong_kong_loads_its_history_and_covariates(server, open_profile):
    play_hong_kong(server)
    home = open_profile(settings_text("hong-kong"))
    inputs = collected_inputs(home, "ili", "weather", "trends", "pageviews")
    assert (inputs.target, inputs.places) == ("clinic_rate", ["HK"])
    sources = inputs.covariates["variable"].drop_duplicates().str.split(":").str[0]
    assert sources.value_counts().to_dict() == {"trends": 13, "weather": 9, "pageviews": 3}


def test_us_flusight_loads_its_releases_and_the_older_series(server, open_profile):
    play_united_states(server)
    inputs = collected_inputs(open_profile(settings_text("us-flusight")), "ili")
    assert (inputs.target, inputs.places) == ("admissions", ["01"])

    # Until the day of the download only the first reports were known.
    earlier = inputs.series[inputs.series["known_at"] < TODAY]
    assert earlier["value"].tolist() == pytest.approx((WEEKS["value"][:-1] * 0.9).tolist())
    assert (earlier["known_at"] > earlier["date"] + WEEK).all()

    assert set(inputs.history["location"]) == {"National", "Region 4", "Alabama"}
    oldest = inputs.history[inputs.history["date"] == WEEKS["date"].min()]
    assert len(oldest) == 5
    assert (oldest["known_at"] < oldest["date"] + WEEK).all()


@pytest.mark.parametrize("profile", PROFILES)
def test_each_profile_takes_in_the_news(server, open_profile, profile):
    server.script("/who_don", json.dumps({"value": [notice("2025-DON1", "2025-03-20")]}))
    server.script("/rss", lambda request: rss(item(request.path, link="", date="2025-03-19")))
    home = open_profile(settings_text(profile))
    collect(home, "news", "run", live=True)
    assert len(export(home, "news")) == 1 + len(home.settings.feeds["rss"].urls)
    assert "gdelt" not in home.settings.feeds


@pytest.mark.parametrize("profile", PROFILES)
def test_each_profile_asks_for_current_outbreaks_on_wikipedia(server, open_profile, profile):
    server.script("/mediawiki", reply(api_page(growing(2))))
    home = open_profile(settings_text(profile))
    collect(home, "wikipedia", "run", live=True)
    asked = [request.query["titles"] for request in server.requests if "titles" in request.query]
    assert (tuple(asked), len(export(home, "wikipedia"))) == (home.settings.feeds["mediawiki"].articles, 2)


def test_the_flunet_feed_gives_a_current_target_for_another_country(server, open_profile):
    mondays = (WEEKS["date"] - pd.Timedelta(days=5)).astype(str)
    rows = [{"COUNTRY_CODE": "NAM", "ISO_WEEKSTARTDATE": monday, "INF_ALL": 4} for monday in mondays]
    server.script("/flunet", '{"value": []}')
    server.script("/flunet/VIW_FNT", json.dumps({"value": rows}), '{"value": []}')
    home = open_profile(settings_text(None) + '[feeds.flunet]\ncountries = ["NAM"]')
    collect(home, "ili", "run", live=True)
    inputs = read_inputs(home, RunTime.freeze(None))
    assert (inputs.target, inputs.places, len(inputs.series)) == ("flu_positives", ["NAM"], len(WEEKS))
    assert str(inputs.reference_date) == "2025-03-23"


@pytest.mark.parametrize("profile", [None, *PROFILES])
def test_the_commented_examples_are_valid_settings(make_home, profile):
    text = re.sub(r"(?m)^# (?=\w+ = |\[feeds)", "", settings_text(profile))
    settings = make_home(text).settings
    assert set(settings.feeds) == set(tomllib.loads(text)["feeds"])
    if profile is None:
        assert settings.forecast.models == tuple(MODELS)
