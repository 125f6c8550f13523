import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import TocsinError
from pipelines.sources.trends import parse, reconcile, website
from pipelines.sources.trends.places import place_code
from tests.loopback import Reply
from tests.sources.samples import FIRST_RUN, LATER_RUN, cells, files_before_failure, saved, text

EXPLORE = ")]}'\n" + json.dumps({"widgets": [{"id": "TIMESERIES", "request": {}, "token": "t"}]})
POINTS = [
    {"time": "1741478400", "value": [0], "formattedValue": ["<1"]},
    {"time": "1742083200", "value": [9], "formattedValue": ["9"], "isPartial": True},
]
TIMELINE = ")]}',\n" + json.dumps({"default": {"timelineData": POINTS}})


def weeks(values, start=0, term="flu"):
    dates = pd.date_range("2020-01-04", periods=start + len(values), freq="7D")[start:]
    columns = {"location": "HK", "variable": term, "date": dates, "days": 7, "value": values, "problem": ""}
    return pd.DataFrame(columns).astype({"value": float})


def flagged(rows, stored=None):
    result = reconcile(rows, weeks([]) if stored is None else stored)
    return result.index[result["problem"] != ""].tolist()


@pytest.fixture
def google(server):
    server.script("/explore", Reply("<html></html>", headers={"Set-Cookie": "NID=1; Path=/"}))
    server.script("/api/explore", EXPLORE)
    server.script("/api/widgetdata/multiline", TIMELINE)
    return website.Options(url=server.url, terms=["Sore throat", "流感"], geo="HK")


@pytest.mark.parametrize(
    "file",
    [
        text("Category: All categories\n\nWeek,Flu: (Hong Kong)\n2024-01-07,<1\n2024-01-14,100"),
        text("類別：所有類別\n\n週,flu: (香港)\n2024-01-07,<1\n2024-01-14,100"),
        text("Semaine;flu : (Hong Kong);\n07/01/2024;<1;\n14/01/2024;100;"),
        text(
            '"Time","flu"\n"2024-01-07",<1\n"2024-01-14",100',
            "time_series_HK_20240107-0000_20240121-0000.csv",
        ),
        text("date,location,FLU\n2024-01-13,HK,0.5\n2024-01-20,HK,100"),
    ],
)
def test_layouts_and_languages_give_one_series(file):
    assert cells(parse(file)) == [("HK", "flu", "2024-01-13", 0.5), ("HK", "flu", "2024-01-20", 100)]


@pytest.mark.parametrize(
    ("place", "code"),
    [("Brasil", "BR"), ("USA", "US"), ("NA", "NA"), ("Worldwide", "all"), ("New York", "New York")],
)
def test_place_codes(place, code):
    assert place_code(place) == code


def test_days_become_whole_weeks_and_a_gap_is_reported():
    days = pd.date_range("2024-01-05", "2024-01-22").drop(pd.Timestamp("2024-01-16"))
    facts = parse(text("Day,flu: (Canada)\n" + "".join(f"{day.date()},{day.day}\n" for day in days)))
    assert cells(facts) == [("CA", "flu", "2024-01-13", 10)]
    assert facts["problem"].tolist() == ["", "the week has only 6 of its days"]


@pytest.mark.parametrize("rows", ["2024-01,3\n2024-02,4", "2023-02-01,3\n2023-03-01,4"])
def test_monthly_data_is_refused_by_name(rows):
    with pytest.raises(TocsinError, match="monthly data"):
        parse(text(f"Month,flu: (Canada)\n{rows}"))


@given(st.lists(st.integers(1, 100), min_size=6, max_size=6), st.floats(0.05, 20))
def test_chaining_recovers_the_stored_scale_and_is_repeatable(truth, scale):
    download = weeks([value * scale for value in truth[2:]], start=2)
    chained = reconcile(download, weeks(truth[:4]))
    assert chained["value"].tolist() == pytest.approx(truth[2:])
    assert reconcile(download, chained)["value"].tolist() == chained["value"].tolist()


def test_each_term_has_its_own_scale():
    stored = pd.concat([weeks([10, 20]), weeks([80, 90], term="cough")])
    download = pd.concat([weeks([40, 100], 1), weeks([45, 50], 1, "cough"), weeks([7], 1, "new")])
    assert reconcile(download, stored)["value"].tolist() == [20, 50, 90, 100, 7]


def test_downloads_without_an_overlap_are_refused():
    with pytest.raises(TocsinError, match=r"'flu'.*does not overlap"):
        reconcile(weeks([5, 6], start=2), weeks([1, 2]))


def test_an_overlap_of_zeros_gives_no_scale():
    assert flagged(weeks([0, 100], start=1), weeks([50, 0])) == [1]


def test_false_zeros_in_a_first_load_and_in_a_later_one():
    assert flagged(weeks([50] * 20 + [0] * 4 + [50] * 5)) == [20, 21, 22, 23]
    assert flagged(weeks([0] * 12), weeks([50] * 10)) == list(range(12))


@pytest.mark.parametrize("values", [[0, 0, 0, 40, 0] * 10, [0] * 20 + [50] * 30, [2] * 20 + [0] * 5])
def test_rare_new_and_fading_terms_keep_their_zeros(values):
    assert flagged(weeks(values)) == []


def test_the_feed_keeps_its_cookie_and_drops_the_partial_week(server, client, google):
    facts = pd.concat(map(parse, website.fetch(client, google, LATER_RUN)))
    assert cells(facts) == [("HK", "sore throat", "2025-03-15", 0.5), ("HK", "流感", "2025-03-15", 0.5)]
    assert server.requests[1].headers["Cookie"] == "NID=1"
    assert "2023-03-16 2025-03-21" in server.requests[1].query["req"]


@pytest.mark.parametrize("block", [Reply("<html>Sorry</html>", 429), Reply("<html>Unusual traffic</html>")])
def test_a_block_stops_the_feed_at_once(server, client, google, block):
    server.script("/api/explore", EXPLORE, block)
    options = google.model_copy(update={"terms": ("a", "b", "c", "d")})
    assert len(files_before_failure(website.fetch(client, options, FIRST_RUN), "blocking.*import it")) == 1
    assert len(server.requests) == 4


def test_one_failing_term_loses_no_other(server, client, google):
    server.script("/api/explore", Reply(status=400), EXPLORE)
    assert len(files_before_failure(website.fetch(client, google, FIRST_RUN), "Sore throat: .*400")) == 1


def test_recorded_website_replies(server, client, google, real_data):
    folder = real_data / "responses/google-trends"
    server.script("/api/explore", (folder / "explore.txt").read_bytes())
    server.script("/api/widgetdata/multiline", (folder / "multiline_weekly_partial.txt").read_bytes())
    assert cells(parse(next(website.fetch(client, google, FIRST_RUN))))[-1][2:] == ("2023-03-18", 65)


def test_real_exports(real_data):
    korean = parse(saved(real_data / "responses/google-trends/export_classic_ko_daily.csv"))
    assert cells(korean)[0][:3] == ("KR", "covid 19", "2020-02-08")
    for path in (real_data / "responses/google-trends").glob("*monthly*"):
        with pytest.raises(TocsinError, match="monthly data"):
            parse(saved(path))
    early, later, _ = (
        parse(saved(path)) for path in sorted(real_data.glob("forecast/trends_exports/newyork*"))
    )
    with pytest.raises(TocsinError, match="does not overlap"):
        reconcile(later, early)


def test_real_hong_kong_terms_keep_their_true_zeros(real_data):
    facts = parse(saved(real_data / "forecast/hk_trends/query_trend_2020_2025.csv"))
    assert (len(facts), str(facts["date"].min().date())) == (46 * 260, "2020-05-30")
    assert flagged(facts) == []
