import stat

import pytest

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.profiles import PROFILES, settings_text
from pipelines.settings import Forecast, with_overrides


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("contcat = 'me'", "contcat: unknown key"),
        ("[forecast]\nwindow = 'long'", "forecast.window"),
        ("[forecast]\nmodels = ['prophet']", "forecast.models: 'prophet' is not one of"),
        ("[server]\nschedule = 'mondays'", "server.schedule"),
        ("[quality]\nstale_after_days = { flu = 3 }", "quality.stale_after_days: 'flu'"),
        ("[feeds.chpp]", "feeds.chpp: unknown feed"),
        ("[feeds.chp]\nlink = 'x'", "feeds.chp.link: unknown key"),
        ("[feeds.open_meteo]\nlatitude = 22", "feeds.open_meteo.longitude"),
        ("[storage]\nwarehouse = 'sqlite:///here.db'", "storage.warehouse: give a URL or an absolute"),
        ("[forecast", "not valid TOML"),
    ],
)
def test_a_wrong_key_is_named(tmp_path, text, named):
    with pytest.raises(TocsinError, match=named):
        Home.create(tmp_path, text)


def test_errors_show_no_secret(tmp_path):
    with pytest.raises(TocsinError) as wrong_key:
        Home.create(tmp_path / "a", "[storage]\nwarehose = 'postgresql://me:hunter2@127.0.0.1/db'")
    home = Home.create(
        tmp_path / "b", "[storage]\nwarehouse = 'postgresql+psycopg://me:hunter2@127.0.0.1:1/db'"
    )
    with pytest.raises(OSError, match="Cannot use the warehouse") as unreachable:
        _ = home.warehouse
    assert "hunter2" not in f"{wrong_key.value} {unreachable.value}"


def test_a_new_home_is_private_and_has_no_live_source(tmp_path):
    home = Home.create(tmp_path / "home", settings_text(None))
    assert stat.S_IMODE(home.path.stat().st_mode) == 0o700
    assert home.settings.feeds == {}


def test_a_home_is_never_made_over_other_files(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(TocsinError, match="not empty"):
        Home.create(tmp_path, "")


@pytest.mark.parametrize("profile", PROFILES)
def test_each_profile_turns_feeds_on(tmp_path, profile):
    assert Home.create(tmp_path, settings_text(profile)).settings.feeds


def test_the_hong_kong_profile_has_the_papers_terms(tmp_path):
    feeds = Home.create(tmp_path, settings_text("hong-kong")).settings.feeds
    assert len(feeds["google_trends"].terms) == 13


def test_overrides_are_typed_and_checked():
    options = with_overrides(Forecast(), ["window=52", "target=wili", "horizons=[1, 2]"])
    assert (options.window, options.target, options.horizons) == (52, "wili", (1, 2))
    with pytest.raises(TocsinError, match="windw: unknown key"):
        with_overrides(Forecast(), ["windw=52"])
