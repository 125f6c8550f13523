import hashlib
import json

import pytest

from models.errors import TocsinError
from pipelines.clock import RunTime, now
from pipelines.collect import collect
from pipelines.outcomes import WorthRetrying
from pipelines.quality.health import record_health
from pipelines.sources.news import gdelt, who_don
from tests.loopback import Reply
from tests.news import STORY, item, labels_in, notice, page, rss
from tests.sources.test_news_and_labels import CARLSON
from tests.support import export

HTTP = "[http]\nretries = 0\nseconds_between_requests = 0\nprivate_networks = ['127.0.0.1']\n"


def rss_home(make_home, server, *paths, options="", http=HTTP):
    return make_home(f"{http}[feeds.rss]\nurls = {[server.url + path for path in paths]}\n{options}")


def poll(home, source="news"):
    collect(home, source, "run", live=True)
    return export(home, source)


def asked(server, prefix):
    return [request for request in server.requests if request.path.startswith(prefix)]


def test_each_link_is_followed_once_and_a_bad_one_leaves_the_summary(make_home, server):
    items = [item(name, f"{server.url}/{name}") for name in ("story", "gone", "private/a", "binary")]
    server.script("/feed", rss(*items, item("", "", summary=""), item("Relative", "/story-2", "2999-01-01")))
    server.script("/same", rss(items[0]))
    server.script("/robots.txt", "User-agent: *\nDisallow: /private\n")
    server.script("/story", page())
    server.script("/binary", b"\0\1\2")
    home = rss_home(make_home, server, "/feed", "/same")
    news = poll(home)
    texts = news.set_index("title")["text"]
    assert [STORY in texts[name] for name in ("story", "Relative")] == [True, True]
    assert set(texts[["gone", "private/a", "binary"]]) == {"In brief."}
    load = export(home, "loads").iloc[0]
    assert "3 with only the feed's summary" in load["message"]
    first = json.loads(home.archive.get(load["sha256"]).splitlines()[0])
    assert home.archive.get(first["page_sha256"]).decode() == page()
    assert home.archive.get(first["reply_sha256"]).startswith(b"<?xml")

    followed = len(server.requests)
    assert poll(home).equals(news)
    assert [request.path for request in server.requests[followed:]] == ["/feed", "/same"]
    assert asked(server, "/private") == []


def test_an_updated_entry_is_fetched_again_and_keeps_its_body_if_that_fails(make_home, server):
    def atom(hour):
        return (
            '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>tag:1</id><title>Cholera</title>'
            '<link href="/story"/><summary>In brief.</summary><published>2025-03-02T08:00:00Z</published>'
            f"<updated>2025-03-04T{hour}:00:00Z</updated></entry></feed>"
        )

    server.script("/feed", atom(10), atom(10), atom(11), atom(12))
    server.script("/story", page(), page(STORY.replace("412", "450")), Reply(status=404))
    home = rss_home(make_home, server, "/feed")
    news = [poll(home) for _ in range(4)][-1]
    assert ["450" in text for text in news["text"]] == [False, True]
    assert set(news["date"]) == {"2025-03-02"}
    assert len(asked(server, "/story")) == 3
    assert "1 left as stored" in export(home, "loads")["message"].iloc[-1]


def test_relative_links_start_from_the_feeds_address_without_its_key(make_home, server):
    links = ["a.html", "../b", "?p=3", "#d", server.url.removeprefix("http:") + "/e"]
    unlinked = "<item><title>Unlinked</title><guid>17</guid></item>"
    server.script("/news/feed", rss(*(item(link, link) for link in links), unlinked))
    home = rss_home(make_home, server, "/news/feed?key=hunter2", options="max_articles = 0")
    paths = ["/news/a.html", "/b", "/news/feed?p=3", "/news/feed#d", "/e"]
    assert set(poll(home)["url"]) == {"17", *(server.url + path for path in paths)}


def test_an_item_with_no_link_or_id_is_not_taken_again_when_it_moves_down_its_feed(make_home, server):
    server.script("/feed", rss(item("First", "")), rss(item("Second", ""), item("First", "")))
    home = rss_home(make_home, server, "/feed")
    poll(home)
    assert poll(home)["title"].tolist() == ["First", "Second"]


def test_by_default_no_link_reaches_this_machine(make_home, server):
    server.script("/feed", rss(item("Story", f"{server.url}/story")))
    home = rss_home(make_home, server, "/feed", http="")
    assert poll(home)["text"].tolist() == ["In brief."]
    assert [request.path for request in server.requests] == ["/feed"]


def test_pages_past_the_limit_or_behind_an_outage_come_on_a_later_visit(make_home, server):
    server.script("/feed", rss(*(item(f"Story {n}", f"{server.url}/story/{n}") for n in range(3))))
    server.script("/story", Reply(status=503), page())
    home = rss_home(make_home, server, "/feed", options="max_articles = 2")
    assert poll(home)["text"].str.contains("412").sum() == 1
    assert poll(home).drop_duplicates("key", keep="last")["text"].str.contains("412").sum() == 3
    assert len(asked(server, "/story")) == 4


def test_a_dead_feed_and_a_feed_of_old_items_are_named_and_stop_no_other(make_home, server):
    server.script("/error", "<html><body>Not here</body></html>")
    server.script("/old", rss(item("Old", "", "2022-05-01")))
    server.script("/live", rss(item("New", "", str(now().date()))))
    home = rss_home(make_home, server, "/error?key=hunter2", "/dead", "/old", "/live")
    with pytest.raises(WorthRetrying, match=r"not a whole RSS or Atom feed\. 1 more failed"):
        poll(home)
    record_health(home, "events", RunTime.freeze(None), "run")
    health = export(home, "source_health")
    statuses = dict(zip(health["variable"].str.partition("/")[2], health["status"], strict=True))
    assert statuses == {"": "failed", "old": "stale", "live": "fresh"}
    assert "hunter2" not in health.to_csv()


def play_who(server, notices, skips=True):
    def answer(request):
        _, comparison, time = request.query.get("$filter", "PublicationDate le 9999").split()
        listed = [n for n in notices if n["PublicationDate"] < time + ("~" if comparison == "le" else "")]
        listed.sort(key=lambda n: n["PublicationDate"], reverse=True)
        start = int(request.query.get("$skip", 0)) if skips else 0
        return json.dumps({"value": listed[start:][: int(request.query["$top"])]})

    server.script("/who", answer)


@pytest.mark.parametrize(("skips", "reached"), [(True, 14), (False, 10)])
def test_who_is_paged_past_tied_dates_and_later_asked_only_for_the_newest(
    make_home, server, monkeypatch, skips, reached
):
    monkeypatch.setattr(who_don, "PAGE_SIZE", 4)
    dates = [
        "2024-05-08",
        "2024-02-01",
        "2023-01-01",
        "2022-01-01",
        *["2021-06-10"] * 8,
        "2020-02-02",
        "2020-01-01",
    ]
    play_who(server, [notice(f"notice-{n}", date) for n, date in enumerate(dates)], skips)
    home = make_home(f"{HTTP}[feeds.who_don]\nurl = '{server.url}/who'")
    news = poll(home)
    assert len(news) == reached
    assert "notice-13" in set(news["id"])
    server.requests.clear()
    assert poll(home).equals(news)
    assert len(server.requests) == 1


def test_the_public_labels_are_downloaded_once_and_only_with_their_checksum(make_home, server):
    play_who(server, [notice("2003_04_11a-en", "2021-06-10")])
    server.script("/labels", CARLSON.replace("Opuwo", "Other"), CARLSON)
    sha256 = hashlib.sha256(CARLSON.encode()).hexdigest()
    addresses = f"url = '{server.url}/who'\nlabels_url = '{server.url}/labels'"
    home = make_home(f"{HTTP}[feeds.who_don]\n{addresses}\nlabels_sha256 = '{sha256}'")
    poll(home)
    with pytest.raises(TocsinError, match="checksum"):
        poll(home, "labels")
    assert labels_in(home) == []
    poll(home, "labels")
    poll(home, "labels")
    assert [label.outbreak for label in labels_in(home)] == [True]
    assert len(asked(server, "/labels")) == 2


def test_gdelt_halves_a_full_span_and_quotes_a_refusal(make_home, server, monkeypatch):
    def listing(*numbers):
        found = {"title": "Cholera , 1 , 200 cases", "seendate": "20250302T150000Z"}
        return json.dumps({"articles": [found | {"url": f"{server.url}/story/{n}"} for n in numbers]})

    monkeypatch.setattr(gdelt, "PAGE_SIZE", 2)
    server.script("/story", page())
    server.script("/gdelt", listing(1, 2), listing(3).replace("Cholera", "\\Cholera"), "{}", "Please wait.")
    home = make_home(f"{HTTP}[feeds.gdelt]\nurl = '{server.url}/gdelt'\npause_seconds = 0")
    news = poll(home)
    assert news["title"].tolist() == ["Cholera, 1,200 cases"] * 3
    assert news["text"].str.contains("412").all()
    whole, newer, older = (request.query for request in asked(server, "/gdelt"))
    assert whole["startdatetime"] == older["startdatetime"] < older["enddatetime"] == newer["startdatetime"]
    with pytest.raises(WorthRetrying, match="GDELT says: Please wait"):
        poll(home)
