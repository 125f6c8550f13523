import datetime as dt
import gzip
import logging
import traceback
from email.utils import format_datetime

import pytest
from pydantic import ValidationError

from pipelines.sources.http import Client, FetchError, HttpOptions
from tests.loopback import Loopback, Reply


def fetch(url, times=1, **options):
    quick = {"retries": 0, "backoff_seconds": 0, "seconds_between_requests": 0}
    with Client(HttpOptions(**quick | options), "Zoë <ops@example.org>") as client:
        return [client.fetch(url) for _ in range(times)][-1]


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": seconds.append}))
    return seconds


def test_the_user_agent_names_the_operator(server):
    server.script("/", "ok")
    assert fetch(server.url) == b"ok"
    assert "ops@example.org" in server.requests[0].headers["User-Agent"]


def test_retries_wait_longer_each_time(server, waits):
    server.script("/", Reply(status=503), Reply(status=500), Reply(status=502), "ok")
    assert fetch(server.url, retries=3, backoff_seconds=2) == b"ok"
    assert waits == [2, 4, 8]


@pytest.mark.parametrize("as_date", [False, True])
def test_429_with_an_html_body_waits_as_asked(server, waits, as_date):
    moment = format_datetime(dt.datetime.now(dt.UTC) + dt.timedelta(seconds=60), usegmt=True)
    server.script("/", Reply("<html>Slow</html>", 429, {"Retry-After": moment if as_date else "60"}), "ok")
    assert fetch(server.url, retries=1) == b"ok"
    assert waits == [pytest.approx(60, abs=10)]


def test_a_very_long_retry_after_ends_the_attempt(server):
    server.script("/", Reply(status=429, headers={"Retry-After": "86400"}))
    with pytest.raises(FetchError, match="86400 seconds"):
        fetch(server.url, retries=3)
    assert len(server.requests) == 1


def test_a_refusal_is_quoted_and_not_retried(server):
    server.script("/", Reply('{"reason": "No such\\nunit"}', 400))
    with pytest.raises(FetchError, match=r"/v1 answered HTTP 400 Bad Request: No such unit\.$"):
        fetch(server.url + "/v1", retries=3)
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply", [Reply("late", seconds_before=1), Reply("x" * 100, seconds_per_byte=0.03)])
def test_silent_and_trickling_replies_time_out(server, reply):
    server.script("/", reply)
    with pytest.raises(FetchError, match="timed out"):
        fetch(server.url, timeout_seconds=0.15)


def test_a_reply_cut_short_is_fetched_again(server):
    server.script("/", Reply("half", headers={"Content-Length": 50}), "whole")
    assert fetch(server.url, retries=1) == b"whole"


def test_the_size_limit_counts_decoded_bytes(server):
    server.script("/", Reply(gzip.compress(bytes(2_000_000)), headers={"Content-Encoding": "gzip"}))
    with pytest.raises(FetchError, match="more than 1 MB"):
        fetch(server.url, max_megabytes=1)


def test_requests_to_one_host_are_paced(server):
    server.script("/", "ok")
    fetch(server.url, times=3, seconds_between_requests=0.2)
    assert server.requests[2].time - server.requests[0].time > 0.25


def test_a_server_that_is_down_is_named():
    with Loopback() as server:
        url = server.url
    with pytest.raises(FetchError, match=f"{url} could not be read"):
        fetch(url)


def test_credentials_reach_no_message_or_log(server, caplog):
    caplog.set_level(logging.INFO)
    server.script("/", Reply('{"message": "bad key sesame"}', 503))
    url = server.url.replace("//", "//ann:hunter2@") + "/data?apikey=sesame"
    with pytest.raises(FetchError, match="/data answered HTTP 503") as caught:
        fetch(url, retries=1)
    shown = caplog.text + "".join(traceback.format_exception(caught.value))
    assert "hunter2" not in shown
    assert "sesame" not in shown


@pytest.mark.parametrize("option", [{"retries": -1}, {"timeout_seconds": 0}, {"max_megabytes": 0}])
def test_options_are_range_checked(option):
    with pytest.raises(ValidationError):
        HttpOptions(**option)
