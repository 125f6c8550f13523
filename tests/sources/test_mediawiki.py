"""The feed, against a small wiki on loopback."""

import json
from dataclasses import replace

import pytest

from models.errors import TocsinError
from pipelines.collect import collect
from pipelines.quality import suites
from pipelines.warehouse.loads import retract
from tests.loopback import Reply
from tests.revisions import TITLE, api_page, growing, reply, stamp
from tests.support import export

PAGE_SIZE = 3
LAG = json.dumps({"error": {"code": "maxlag", "info": "Waiting for a server"}})


class Wiki:
    def __init__(self):
        self.titles, self.histories, self.broken = {7: TITLE, 8: "Other"}, {7: growing(7), 8: growing(2)}, {}

    def __call__(self, request):
        asked = request.query
        if "cmtitle" in asked:
            members = [{"pageid": page, "title": title} for page, title in self.titles.items()]
            more = {} if "cmcontinue" in asked else {"continue": {"cmcontinue": "next"}}
            return json.dumps({"query": {"categorymembers": members[:1] if more else members[1:]}} | more)
        named = (page for page, title in self.titles.items() if title == asked.get("titles"))
        page = int(asked.get("pageids") or next(named, 0))
        if not page:
            return reply({"title": asked["titles"], "missing": True})
        if asked["prop"] == "info":
            return reply(api_page([], self.titles[page], page))
        if page in self.broken:
            return self.broken[page]
        start, end = asked.get("rvcontinue", asked["rvstart"]), asked.get("rvend", "9")
        found = [revision for revision in self.histories[page] if start <= stamp(revision) <= end]
        size = PAGE_SIZE if "content" in asked["rvprop"] else 500
        more = {"continue": {"rvcontinue": stamp(found[size]), "continue": "||"}} if found[size:] else {}
        return reply(api_page(found[:size], self.titles[page], page, content=size == PAGE_SIZE), **more)


@pytest.fixture(autouse=True)
def no_suite(monkeypatch):
    """It takes most of a second for each reply, and the tests of files cover it."""
    monkeypatch.setattr(suites, "broken_expectations", lambda rows, *_: rows["line"].map(lambda _: ""))


@pytest.fixture
def wiki(server):
    server.script("/api", wiki := Wiki())
    return wiki


@pytest.fixture
def open_home(make_home, server):
    def make(options=f"articles = ['{TITLE}']", contact="ops@example.org"):
        http = "[http]\nretries = 2\nbackoff_seconds = 0\nseconds_between_requests = 0"
        return make_home(
            f"contact = '{contact}'\n{http}\n[feeds.mediawiki]\nurl = '{server.url}/api'\n{options}"
        )

    return make


def visit(home, run="run"):
    collect(home, "wikipedia", run, live=True)
    return stored(home)


def stored(home):
    return sorted({(int(row.page), int(row.id)) for row in export(home, "wikipedia").itertuples()})


def starts(server):
    return [r.query["rvstart"] for r in server.requests if "content" in r.query.get("rvprop", "")]


def test_it_pages_then_resumes_through_a_move_and_sees_what_was_hidden_since(wiki, server, open_home):
    home = open_home()
    assert visit(home) == [(7, n) for n in range(1, 8)]
    assert all(r.query["maxlag"] == "5" and "user" not in r.query.get("rvprop", "") for r in server.requests)

    server.requests.clear()
    wiki.titles, wiki.histories[7] = {7: "Moved", 8: TITLE}, growing(8)
    wiki.histories[7][4] = replace(wiki.histories[7][4], text=None)
    assert visit(home) == [(7, n) for n in range(1, 9)]
    assert starts(server) == ["2025-03-07T12:00:00Z"]
    assert export(home, "wikipedia").query("hidden")[["id", "title"]].values.tolist() == [["5", "Moved"]]

    visit(home)
    loads = len(export(home, "loads"))
    visit(home)
    assert len(export(home, "loads")) == loads


def test_it_starts_over_once_after_a_retraction(wiki, server, open_home):
    home = open_home()
    visit(home)
    with home.warehouse.writing() as connection:
        retract(connection, 1)
    wiki.histories[7][0] = replace(wiki.histories[7][0], comment="As it should have been")
    server.requests.clear()
    assert len(visit(home)) == 7
    visit(home)
    assert starts(server) == [*["2001-01-15T00:00:00Z"] * 3, "2025-03-07T12:00:00Z"]


def test_a_bounded_run_leaves_the_rest_to_the_next_and_starves_no_article(wiki, server, open_home):
    wiki.histories[7] = growing(12)
    home = open_home(f"articles = ['{TITLE}', 'Other']\nmax_requests = 4")
    assert (len(visit(home)), len(server.requests)) == (9, 4)
    assert (8, 2) in visit(home)
    assert [len(visit(home)) for _ in range(2)] == [13, 14]


def test_a_category_is_paged_and_an_article_named_twice_is_fetched_once(wiki, server, open_home):
    assert len(visit(open_home("category = 'Outbreaks'\narticles = ['Other']"))) == 9
    assert (server.requests[0].query["cmtitle"], len(starts(server))) == ("Category:Outbreaks", 4)


@pytest.mark.parametrize("busy", [Reply(LAG), Reply("<html>Slow down</html>", 429)])
def test_it_waits_as_long_as_a_busy_wiki_asks(wiki, server, open_home, busy):
    server.script("/api", replace(busy, headers={"Retry-After": "1"}), wiki)
    assert len(visit(open_home("articles = ['Other']"))) == 2
    assert server.requests[1].time - server.requests[0].time >= 1


def test_a_lasting_rate_limit_ends_the_visit(wiki, server, open_home):
    server.script("/api", Reply(status=429, headers={"Retry-After": "900"}))
    with pytest.raises(TocsinError, match="wait of 900 seconds"):
        visit(open_home(f"articles = ['{TITLE}', 'Other']"))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (
            json.dumps({"error": {"code": "accessdenied", "info": "Not for you"}}),
            "'accessdenied'. Not for you",
        ),
        (LAG, "maxlag"),
        ("<html>Maintenance</html>", "web page"),
        ('{"query": {"pages": [7]}}', "not laid out"),
        (reply(api_page(growing(1))).replace(b"2025-03-01T", b"2999-03-01T"), "A reply was refused"),
    ],
)
def test_a_bad_article_stops_no_other_and_is_fetched_whole_later(wiki, open_home, caplog, answer, cause):
    home = open_home(f"articles = ['{TITLE}', 'No such', 'Other']")
    wiki.broken[7] = answer
    with pytest.raises(TocsinError, match=cause):
        visit(home)
    assert stored(home) == [(8, 1), (8, 2)]
    assert "en.wikipedia.org has no article 'No such'" in caplog.text
    wiki.broken.clear()
    assert len(visit(home, "next run")) == 9


def test_with_no_contact_it_goes_slowly(wiki, server, open_home):
    visit(open_home("articles = ['Other']\npause_seconds = 0.5", contact=""))
    assert server.requests[1].time - server.requests[0].time > 0.4


@pytest.mark.parametrize("options", ["", "articles = ['https://en.wikipedia.org/wiki/Cholera']"])
def test_the_settings_must_name_titles_or_a_category(open_home, options):
    with pytest.raises(TocsinError, match=r"feeds\.mediawiki.*give"):
        open_home(options)
