import datetime as dt
import json

import pytest

from pipelines import clock
from pipelines.home import Home
from pipelines.outcomes import WorthRetrying
from pipelines.products.bulletin import outbox
from pipelines.products.events.corrections import record_correction
from pipelines.web.bulletin.page import bulletin
from tests import news
from tests.loopback import Loopback, Reply
from tests.support import QUICK_SETTINGS, export, load, run, tocsin, wave

TODAY = clock.now().date()


def ago(days):
    return str(TODAY - dt.timedelta(days=days))


@pytest.fixture
def hook():
    with Loopback() as server:
        server.script("/secret-path", Reply("{}"))
        yield server


@pytest.fixture
def home(make_home, hook):
    return make_home(f'{QUICK_SETTINGS}[alerts]\nnotify = ["{hook.url.replace("http", "json")}/secret-path"]')


def messages(hook):
    return [json.loads(request.body)["message"] for request in hook.requests]


def alert(home):
    outbox.raise_alerts(home)
    outbox.deliver(home)
    return export(home, "alerts")


def test_a_new_disease_and_a_surge_are_sent_once(home, hook):
    usual = [news.report(f"u{week}", ago(7 * week + 1), cases=100 - week) for week in range(1, 12)]
    burst = [news.report(f"b{n}", ago(1), cases=200 + n) for n in range(8)]
    news.add(home, *usual, *burst, news.report("m", ago(2), disease="measles"))
    news.publish(home, str(TODAY))
    for _ in range(2):
        alerts = alert(home)
    assert alerts[["kind", "delivery"]].values.tolist() == [["new disease", "sent"], ["surge", "sent"]]
    (message,) = messages(hook)
    assert message.startswith("- Measles is reported in Malawi")
    assert "8 reports of cholera in Malawi this week, against a usual 1.0." in message


def test_a_failed_delivery_is_shown_and_tried_again(home, hook):
    hook.script("/secret-path", Reply(status=503), Reply("{}"))
    with pytest.raises(WorthRetrying) as failure:
        outbox.report_failure(home, "farm_risk", "It failed.")
    page = bulletin(home, TODAY)
    assert "Not delivered" in page
    assert "secret-path" not in page + str(failure.value) + export(home, "alerts").to_csv()
    assert alert(home)[["delivery", "tries"]].values.tolist() == [["sent", 2]]
    assert len(messages(hook)) == 2


def test_a_coming_season_is_an_alert(make_home):
    series = wave(ago(5))
    rising = series.assign(value=[10 + week for week in range(len(series))])
    home = make_home(f"{QUICK_SETTINGS}season_threshold = {rising['value'].max() + 1}")
    load(home, rising)
    run(home, str(TODAY))
    assert alert(home)[["kind", "delivery"]].values.tolist() == [["season", "no address"]]


@pytest.fixture
def published_live(monkeypatch):
    def publish(home, days_ago):
        then = clock.now() - dt.timedelta(days=days_ago)
        with monkeypatch.context() as patch:
            patch.setattr(clock, "now", lambda: then)
            return news.publish(home, ago(days_ago))

    return publish


def test_a_disease_that_came_during_a_missed_run_alerts_until_it_is_marked_wrong(home, published_live):
    news.add(home, news.report("old", ago(50)), news.report("gap", ago(10), disease="Ebola"))
    published_live(home, 14)
    event_id = published_live(home, 0).query("disease == 'Ebola'")["event_id"].item()
    assert alert(home).query("kind == 'new disease'")["subject"].tolist() == [event_id]
    assert "Ebola is reported" in bulletin(home, TODAY)
    record_correction(home, event_id, "ann", None)
    news.publish(home, str(TODAY))
    assert "Ebola" not in bulletin(home, TODAY)


def test_replays_raise_nothing_later_either(home):
    news.add(home, news.report("old", ago(50)), news.report("new", ago(4), disease="Ebola"))
    for days in 40, 3:
        news.publish(home, ago(days))
        assert alert(home).empty


def test_a_mended_address_gets_what_was_waiting(home, hook):
    settings = home.settings_file.read_text()
    home.settings_file.write_text(settings.replace("secret-path", "mistyped"))
    with pytest.raises(WorthRetrying):
        outbox.report_failure(Home(home.path), "farm_risk", "It failed.")
    assert alert(home)["delivery"].tolist() == ["sent"]
    assert [request.path for request in hook.requests] == ["/mistyped", "/secret-path"]


def test_a_week_in_which_nothing_runs_still_alerts(home, hook, published_live):
    news.add(home, news.report("old", ago(12)))
    published_live(home, 10)
    tocsin(home.path, "alerts")
    assert "Nothing has replaced the outbreak events" in messages(hook)[0]


def test_a_failing_dag_alerts_and_a_replay_sends_nothing(home, hook):
    for options, sent in (("--as-of", ago(30)), 0), ((), 1):
        (home.inbox("ili") / "broken.csv").write_text("no,table")
        tocsin(
            home.path, "run", "--only", "influenza_forecast", "--only", "bulletin", *options, succeeds=False
        )
        assert len([message for message in messages(hook) if "influenza_forecast failed" in message]) == sent
        assert bool(messages(hook)) == bool(sent)
    assert len(list((home.path / "bulletins").glob("*.html"))) == 2
