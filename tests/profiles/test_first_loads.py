"""Each profile as `tocsin init` writes it, with its services played on loopback."""

import json
import re
import tomllib
from itertools import count

import pandas as pd
import pytest

from models.forecast import MODELS
from pipelines import clock
from pipelines.clock import RunTime
from pipelines.collect import collect
from pipelines.products.forecast.inputs import read_inputs
from pipelines.profiles import PROFILES, settings_text
from tests.loopback import Loopback
from tests.news import item, notice, rss
from tests.profiles.services import on_loopback, play_hong_kong, play_united_states, reported_weeks
from tests.revisions import api_page, growing, reply
from tests.support import export

TODAY = pd.Timestamp("2025-03-21")
WEEKS = reported_weeks(TODAY)
WEEK = pd.Timedelta(weeks=1)


@pytest.fixture
def server():
    with Loopback() as loopback:
        yield loopback


@pytest.fixture
def open_profile(make_home, server, monkeypatch):
    ticks = count()
    monkeypatch.setattr(clock, "now", lambda: (TODAY + pd.Timedelta(seconds=next(ticks))).to_pydatetime())

    return lambda text: make_home(on_loopback(text, server))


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
    play_hong_kong(server, TODAY)
    home = open_profile(settings_text("hong-kong"))
    inputs = collected_inputs(home, "ili", "weather", "trends", "pageviews")
    assert (inputs.target, inputs.places) == ("clinic_rate", ["HK"])
    sources = inputs.covariates["variable"].drop_duplicates().str.split(":").str[0]
    assert sources.value_counts().to_dict() == {"trends": 13, "weather": 9, "pageviews": 3}


def test_us_flusight_loads_its_releases_and_the_older_series(server, open_profile):
    play_united_states(server, TODAY)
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
    home = open_profile(settings_text(None) + '\n[feeds.flunet]\ncountries = ["NAM"]')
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
