import os

import pytest

from models.errors import TocsinError
from pipelines.collect import collect
from pipelines.home import Home
from pipelines.outcomes import NothingToDo, WorthRetrying
from pipelines.quality.health import record_health
from tests.loopback import Loopback, Reply
from tests.support import at, export, wave

HTTP = "[http]\nretries = 0\nseconds_between_requests = 0\n"
GOOD = wave().to_csv(index=False).encode()


@pytest.fixture
def server():
    with Loopback() as loopback:
        yield loopback


@pytest.fixture
def fed_home(make_home, server):
    return make_home(f"{HTTP}[feeds.chp]\nurl = '{server.url}/flu'")


def drop(home, name, body):
    path = home.inbox("ili") / name
    path.write_bytes(body)
    os.utime(path, (0, 0))


def test_a_source_with_nothing_configured_is_skipped(home):
    with pytest.raises(NothingToDo):
        collect(home, "weather", "run", live=True)


def test_one_bad_file_in_the_inbox_fails_the_task_but_not_the_other_files(home):
    drop(home, "a.csv", b"no table here")
    drop(home, "b.csv", GOOD)
    drop(home, "c.csv.part", GOOD[:100])
    with pytest.raises(TocsinError, match=r"a\.csv") as failure:
        collect(home, "ili", "run", live=False)
    assert not isinstance(failure.value, WorthRetrying)
    assert len(export(home, "ili")) == 130
    left = {str(path.relative_to(home.inbox("ili"))) for path in home.inbox("ili").rglob("*.*")}
    assert left == {"rejected/a.csv", "c.csv.part"}


def test_a_replay_fetches_nothing(fed_home, server):
    collect(fed_home, "ili", "run", live=False)
    assert server.requests == []


def test_an_outage_is_named_in_source_health_until_a_retry_succeeds(fed_home, server):
    server.script("/flu", Reply(b"busy", status=503), Reply(GOOD))
    with pytest.raises(WorthRetrying, match="503"):
        collect(fed_home, "ili", "run", live=True)
    record_health(fed_home, "influenza_forecast", at("2025-03-21"), "run")
    health = export(fed_home, "source_health").iloc[0]
    assert health["status"] == "failed"
    assert "503" in health["detail"]

    collect(fed_home, "ili", "run", live=True)
    record_health(fed_home, "influenza_forecast", at("2025-03-21"), "run")
    assert export(fed_home, "source_health")["status"].tolist() == ["fresh"]


def test_a_feed_loads_history_at_first_and_again_when_its_options_change(make_home, server):
    item = '{"project": "en.wikipedia", "article": "Flu", "timestamp": "2025030100", "views": 9}'
    server.script("/", Reply(f'{{"items": [{item}]}}'.encode()))
    settings = f"{HTTP}[feeds.wikimedia]\nurl = '{server.url}'\nhistory_from = 2025-01-01\narticles = "
    home = make_home(settings + "['Flu']")
    collect(home, "pageviews", "first", live=True)
    collect(home, "pageviews", "second", live=True)
    home.settings_file.write_text(settings + "['Cough']")
    collect(Home(home.path), "pageviews", "third", live=True)
    assert ["/2025010100/" in request.path for request in server.requests] == [True, False, True]
