import json

import pytest

from models.errors import TocsinError
from pipelines.sources.pageviews import Options, fetch, parse
from tests.loopback import Reply
from tests.sources.samples import FIRST_RUN, LATER_RUN, cells, files_before_failure, saved, text

ARTICLES = "/en.wikipedia/all-access/user/"
ITEM = {"project": "en.wikipedia", "article": "HIV/AIDS", "timestamp": "2025030100", "views": 12}
REPLY = json.dumps({"items": [ITEM]})


def test_omitted_days_are_zeros_except_those_not_loaded_yet(server, client):
    server.script(ARTICLES + "HIV%2FAIDS/daily/2025022700/2025032000", REPLY)
    facts = cells(parse(*fetch(client, Options(url=server.url, articles=["HIV/AIDS"]), LATER_RUN)))
    assert facts[0] == ("all", "en.wikipedia/HIV/AIDS", "2025-02-27", 0)
    assert facts[-1][2] == "2025-03-18"
    assert [value for *_, value in facts] == [0, 0, 12] + [0] * 17


def test_404_is_no_error_and_a_failure_loses_no_other_article(server, client):
    server.script(ARTICLES + "Fever", Reply(status=500))
    server.script(ARTICLES + "Common_cold/daily/2015070100", Reply("<html>Slow down</html>", 429), REPLY)
    options = Options(url=server.url, articles=["Misspelt", "Fever", "Common cold"])
    assert len(files_before_failure(fetch(client, options, FIRST_RUN), r"^Fever: .*Server Error\.$")) == 1


def test_an_error_sent_as_success_is_named():
    with pytest.raises(TocsinError, match="Backend is down"):
        parse(text('{"detail": "Backend is down"}', "a.json"))


@pytest.mark.parametrize(
    ("name", "variable"), [("views.csv", "Flu_shot"), ("de.wikipedia.csv", "de.wikipedia/Flu_shot")]
)
def test_the_csv_of_the_pageviews_tool(name, variable):
    assert cells(parse(text('"Date","Flu shot"\n2025-01-01,7', name))) == [("all", variable, "2025-01-01", 7)]


def test_recorded_replies(server, client, real_data):
    folder = real_data / "responses/wikimedia-pageviews"
    server.script("/", Reply((folder / "not_found_404.json").read_bytes(), 404))
    assert list(fetch(client, Options(url=server.url, articles=["Nothing"]), FIRST_RUN)) == []
    assert parse(saved(folder / "per_article_daily.json"))["value"].tolist() == [2097, 2016, 2071, 2255, 2303]
