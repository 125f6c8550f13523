import json
import re

import pytest

from models.errors import TocsinError
from models.text.documents import Count, Event, Extraction
from pipelines.clock import now
from pipelines.collect import collect
from pipelines.home import Home
from pipelines.ingest import ingest
from pipelines.quality.health import record_health
from pipelines.sources.base import RawFile
from pipelines.sources.disk import read_file
from pipelines.sources.labels import parse
from pipelines.status import read_status
from pipelines.warehouse.loads import retract
from tests.news import OTHER_STORY, STORY, add, item, labels_in, lines, notice, rss
from tests.support import at, command, export, load, table_of, wave

URL = "https://news.example/a"
ARTICLE = {"id": "1", "text": STORY, "date": "2025-03-02"}
EDITED = ARTICLE | {"text": STORY.replace("412", "450")}
CARLSON = """DONid,ReportDate,Link,DiseaseLevel1,DiseaseLevel2,ISO,OutbreakEpicenter,CasesTotal,CasesConfirmed,Deaths
D1,4/11/2003,https://www.who.int/emergencies/disease-outbreak-news/item/2003_04_11A-en/,Influenza A,H5N1,XKO,NA,NA,7,2
D1,4/11/2003,https://www.who.int/emergencies/disease-outbreak-news/item/2003_04_11A-en/,Cholera,NA,NAM,Opuwo,9,7,NA
D2,4/12/2003,https://www.who.int/emergencies/disease-outbreak-news/item/2003_04_12-en/,Typhoid,NA,NA,NA,>3000,NA,NA
"""  # noqa: E501


def withdraw(home, load_id):
    with home.warehouse.writing() as connection:
        retract(connection, load_id)


@pytest.mark.parametrize(
    ("first", "second"),
    [({}, {}), ({"url": "https://www.news.example/a"}, {"id": "x", "url": "http://news.example/a/?utm_x=1"})],
    ids=["by id", "by url"],
)
def test_an_edit_supersedes_from_when_it_arrives_and_a_repeat_adds_nothing(home, first, second):
    add(home, ARTICLE | first)
    add(home, ARTICLE | first, {"id": "2", "text": OTHER_STORY}, name="again.jsonl", known_at="2025-03-05")
    add(home, EDITED | second, name="later.jsonl")
    news = export(home, "news")
    assert news["known_at"].dt.strftime("%F").tolist() == ["2025-03-02", "2025-03-05", str(now().date())]
    assert news["key"][0] == news["key"][2] != news["key"][1]


@pytest.mark.parametrize(
    "lesser",
    [
        RawFile("feed.xml", rss(item("Cholera", URL, summary="Read the full story on our site.")).encode()),
        lines({"articles": [{"url": URL, "title": "Cholera", "seendate": "20250301T120000Z"}]}),
        lines({"url": URL, "title": "Cholera"}),
        lines({"url": URL, "description": STORY + OTHER_STORY}),
        lines({"url": URL, "content": "The health… [+2000 chars]"}),
    ],
    ids=["feed", "gdelt", "title", "description", "cut short"],
)
def test_a_summary_gives_way_to_a_body_and_never_supersedes_it(make_home, lesser):
    home, other = make_home(name="body first"), make_home(name="summary first")
    add(home, ARTICLE | {"url": URL})
    before = export(home, "news")
    ingest(home, "news", lesser)
    assert export(home, "news").equals(before)
    assert "1 left as stored" in export(home, "loads")["message"].iloc[-1]
    ingest(other, "news", lesser)
    add(other, ARTICLE | {"url": URL})
    assert export(other, "news")["text"].iloc[-1] == STORY


def test_a_body_outlasts_a_later_line_and_a_summary_may_be_edited(home):
    add(home, {"id": "1", "url": URL, "text": STORY}, {"id": "1", "url": URL, "title": "Cholera"})
    for summary in ("1,200 cases.", "900 cases.", ""):
        add(home, {"url": URL + "b", "title": "Cholera", "summary": summary})
    assert export(home, "news")["text"].tolist() == [STORY, "1,200 cases.", "900 cases."]


def test_undated_documents_and_headlines_are_counted(home):
    add(home, ARTICLE, {"text": "One."}, {"text": "Two."}, {"title": "Three", "date": "2025-03-02"})
    assert export(home, "loads")["message"].item().endswith("2 with no date; 1 with only a title")


def test_unrelated_files_may_use_the_same_ids_and_the_same_name(home):
    add(home, ARTICLE)
    add(home, {"id": "1", "text": OTHER_STORY, "date": "2025-03-09"})
    add(home, {"id": 1, "text": "Dengue in Piura.", "date": "2025-03-02"}, name="other.jsonl")
    shared = {"url": "https://news.example/today"}
    add(home, {"id": "a", "text": "One story."} | shared, {"id": "b", "text": "Another."} | shared)
    assert export(home, "news")["key"].nunique() == 5


def test_a_retraction_leaves_what_another_load_also_stated(home):
    first = add(home, ARTICLE, {"id": "2", "text": OTHER_STORY})
    add(home, ARTICLE, name="again.jsonl")
    withdraw(home, add(home, EDITED))
    withdraw(home, first)
    assert export(home, "news")["text"].tolist() == [STORY]


def test_bad_rows_are_quarantined_and_a_mostly_bad_file_is_refused(home):
    bad = [{"text": " "}, {"text": "x", "date": "2999-01-01"}, {"text": "x", "date": "1850-01-01"}]
    add(home, *bad, *({"text": f"Story {n}", "outbreak": "labels are ignored"} for n in range(12)))
    reasons = export(home, "quarantine").set_index("line")["reason"]
    assert [word in reasons[n] for n, word in enumerate(["text", "future", "1900"], 1)] == [True] * 3
    with pytest.raises(TocsinError, match="3 of 4 records are bad"):
        add(home, *bad, ARTICLE)
    assert len(export(home, "news")) == 12


def test_a_home_from_before_news_gets_its_inboxes(home):
    home.inbox("news").rmdir()
    reopened = Home(home.path)
    (reopened.inbox("news") / "note.txt").write_text(STORY)
    collect(reopened, "news", "run", live=False)
    assert export(home, "news")["id"].tolist() == ["note.txt"]


def test_each_dag_keeps_its_own_health_rows(home):
    load(home, wave())
    add(home, ARTICLE)
    add(home, ARTICLE | {"outbreak": True}, source="labels", known_at="2020-01-01")
    for product, date in [
        ("influenza_forecast", "2025-03-21"),
        ("events", "2025-03-21"),
        ("events", "2025-05-01"),
    ]:
        record_health(home, product, at(date), "run")
    health = export(home, "source_health")
    assert len(health) == 5
    current = health.query("is_current == 1").set_index("source")["status"].to_dict()
    assert current == {"ili": "fresh", "labels": "fresh", "news": "stale"}
    assert {row["source"]: row["status"] for row in read_status(home)["sources"]}["news"] == "stale"


def test_labels_are_read_back_and_exported_whole(home, tmp_path):
    given = {"Outbreak": "yes", "events": [{"Disease": "cholera", "cases": "412", "host": None}]}
    counts = [{"kind": "cases", "value": 412, "start": 33, "end": 42}]
    add(
        home, ARTICLE | given | {"counts": counts}, {"id": "1", "text": "=1+1", "events": []}, source="labels"
    )
    labels = {label.text: label for label in labels_in(home)}
    assert (labels[STORY].outbreak, labels[STORY].events[0].cases) == (True, 412)
    assert (labels["=1+1"].outbreak, labels["=1+1"].events, labels["=1+1"].counts) == (None, (), None)
    assert len({label.id for label in labels.values()}) == 2

    table = table_of(command("export", "labels", "--home", home.path)).set_index("text")
    assert json.loads(table["counts"][STORY]) == counts
    assert "'=1+1" in table.index
    command("export", "labels", "--home", home.path, "--out", tmp_path / "labels.parquet")
    command("export", "labels", "--home", home.path, "--out", tmp_path / "labels.jsonl")
    ingest(home, "labels", read_file(tmp_path / "labels.jsonl"))
    assert export(home, "loads")["message"].iloc[-1].startswith("0 new records, 0 revised, 0 quarantined")


def test_labels_come_oldest_load_first_and_a_repeat_keeps_its_place(home):
    def label(name, outbreak=True):
        return {"id": name, "url": f"https://news.example/{name}", "text": name, "outbreak": outbreak}

    add(home, label("d"), label("c"), label("a"), source="labels")
    ingest(home, "labels", RawFile("DONdatabase.csv", CARLSON.encode()))
    add(home, label("b"), label("a", False), label("c"), source="labels")
    ingest(home, "news", lines({"value": [notice("2003_04_12-en", "2021-06-10")]}))
    assert [label.id for label in labels_in(home)] == ["c", "d", "2003_04_12-en", "a", "b"]


def test_a_field_given_as_null_stays_apart_from_one_not_given(home):
    event = {"disease": "cholera", "country": None, "deaths": None, "host": None}
    for given in (event, event | {"place": None, "host": "people"}):
        add(home, ARTICLE | {"events": [given]}, source="labels")
    assert [set(events[0]) for events in export(home, "labels")["events"]] == [
        {"disease", "country", "deaths"},
        {"disease", "country", "deaths", "place", "host"},
    ]
    assert labels_in(home)[0].events[0].model_fields_set == {*event, "place"}


def test_a_correction_needs_only_an_id_and_supersedes_until_retracted(home):
    add(home, ARTICLE)
    add(home, {"id": "1", "outbreak": True, "events": [{"disease": "cholera"}]}, source="labels")
    correction = add(home, {"id": 1, "outbreak": False}, source="labels")
    assert [(label.text, label.outbreak, label.events) for label in labels_in(home)] == [(STORY, False, None)]
    withdraw(home, correction)
    assert [label.outbreak for label in labels_in(home)] == [True]


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ({"text": "x"}, "needs one of outbreak"),
        ({"text": "x", "outbreak": "perhaps"}, "outbreak: "),
        ({"text": "x", "events": [{"cases": -1}]}, "events.0.cases"),
        ({"text": "x", "events": [{"date": "soon"}]}, "events.0.date"),
        ({"text": "x", "events": "cholera"}, "events: "),
        ({"text": "x", "events": [{"country": "Malawi"}]}, "alpha-3"),
        ({"text": "x", "counts": [{"kind": "cases", "value": 1, "start": 0, "end": 9}]}, "do not lie in"),
        ({"text": "x", "events": [{"total_cases": 1}]}, "events.0: 'total_cases' is not one of"),
        ({"text": "x", "events": [{"value": 1}]}, "events.0: 'value' is not one of"),
        ({"text": "x", "events": [{"cases": "12.000"}]}, "events.0.cases: '12.000'"),
        ({"text": "x", "counts": [{"kind": "cases", "value": "12.000"}]}, "counts.0.value: '12.000'"),
        ({"text": "x", "outbreak": "no", "events": [{"cases": 5}]}, "'outbreak' is false"),
        ({"id": "9", "outbreak": True}, "names no stored document"),
        ({"id": "1", "outbreak": True}, "Several stored documents"),
    ],
)
def test_a_bad_label_is_quarantined_with_its_reason(home, label, cause):
    add(home, ARTICLE, {"id": "1", "text": OTHER_STORY})
    add(home, label, {"text": "Good.", "outbreak": False}, source="labels")
    assert cause in export(home, "quarantine")["reason"].item()
    assert len(labels_in(home)) == 1


def test_all_that_extract_writes_is_a_label():
    found = Extraction(
        id="a", outbreak=True, score=1, events=[Event()], counts=[Count(kind="cases", value=1)]
    )
    assert parse(lines(found.model_dump(mode="json") | {"text": "x"}))["problem"].tolist() == [""]


def test_public_labels_wait_for_their_notices_and_give_way_to_a_correction(home):
    ingest(home, "labels", RawFile("DONdatabase.csv", CARLSON.encode()))
    assert labels_in(home) == []
    notices = [notice("2003_04_11a-en", "2021-06-10"), notice("2003_04_12-en", "2021-06-10")]
    ingest(home, "news", lines({"value": notices}))
    counted, uncounted = labels_in(home)
    assert (counted.text, counted.outbreak, uncounted.outbreak) == ("Notice 2003_04_11a-en.", True, None)
    found = [(event.subtype, event.country, event.cases, event.deaths) for event in counted.events]
    assert found == [("H5N1", "XKX", 7, 2), (None, "NAM", 9, None)]
    assert {"cases", "deaths"} & uncounted.events[0].model_fields_set == {"deaths"}

    add(home, {"id": "2003_04_12-en", "outbreak": False}, source="labels", known_at="2020-01-01")
    assert [label.outbreak for label in labels_in(home)] == [True, False]


@pytest.mark.parametrize(
    "saved",
    [
        "Outbreak notices\n\n" + CARLSON.replace("DONid", "donid"),
        re.sub(r"\bNA\b", "", CARLSON.replace(",9,7,", ",9.0,7.0,")),
        CARLSON.replace(",", ";"),
    ],
    ids=["titled", "by pandas", "semicolons"],
)
def test_public_labels_as_people_save_them(saved):
    read = [parse(RawFile("dons.csv", text.encode()))["content"].tolist() for text in (saved, CARLSON)]
    assert read[0] == read[1]


def test_a_labels_dates_and_choices_may_be_spelt_in_the_usual_ways():
    events = [{"date": "21/03/2025", "country": "mwi", "host": "Animals"}, {"date": "02/03/2025"}]
    label = {"text": "x", "events": events, "counts": [{"kind": "Hospitalized", "value": 3}]}
    content = parse(lines(label))["content"][0]
    assert content["events"] == [
        {"date": "2025-03-21", "country": "MWI", "host": "animals"},
        {"date": "2025-03-02"},
    ]
    assert content["counts"] == [{"kind": "hospitalised", "value": 3}]
    with pytest.raises(TocsinError, match="day or the month first"):
        parse(lines(label | {"events": events[1:]}))


def test_the_join_gives_the_real_training_set(real_data, make_home):
    folder, joined, given = real_data / "text/who_don", make_home(name="joined"), make_home(name="given")
    ingest(given, "labels", read_file(folder / "train.jsonl"))
    ingest(joined, "news", read_file(folder / "train.jsonl"))
    ingest(joined, "labels", read_file(folder / "DONdatabase.csv"))
    assert [label.model_dump() for label in labels_in(joined)] == [
        label.model_dump() for label in labels_in(given)
    ]
    assert len(labels_in(joined)) == 1586
