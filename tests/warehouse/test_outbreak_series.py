"""Publishing Wikipedia's series and their events, on both databases."""

from dataclasses import replace

import pandas as pd
import pytest

from models.wikipedia.revisions import Revision
from pipelines.ingest import ingest
from pipelines.outcomes import NothingToDo
from pipelines.products.events import weekly as events
from pipelines.products.wikipedia import weekly
from pipelines.products.wikipedia.plots import log_errors
from pipelines.products.wikipedia.setbacks import note_setback
from pipelines.registry import Registry
from pipelines.sources.base import RawFile
from pipelines.warehouse.loads import retract
from tests.news import Given, add, publish, report
from tests.revisions import TITLE, add_revisions, growing, publish_series, read_all, table, untrained
from tests.support import as_file, at, day, export

HISTORY = growing(4, days=2)
VANDAL = replace(HISTORY[3], id=5, text=HISTORY[3].text.replace("|| 40", "|| 45"))
REVERT = replace(HISTORY[3], id=6, comment="rvv")
OFFICIAL = "date,place,cases\n2025-03-01,Malawi,10\n2025-03-07,Malawi,40\n"


@pytest.fixture
def anywhere(make_home, warehouse_url):
    return make_home(f"[storage]\nwarehouse = '{warehouse_url}'")


def infobox(cases):
    return f"{{{{Infobox outbreak\n| disease = Cholera\n| confirmed_cases = {cases}\n}}}}\n"


def test_the_views_hold_each_figure_with_its_revision_and_a_repeat_adds_nothing(anywhere):
    load = add_revisions(anywhere, [*HISTORY, VANDAL, REVERT])
    ingest(anywhere, "official", as_file(OFFICIAL, "cholera.csv"))
    ingest(anywhere, "official", as_file(OFFICIAL.replace("0\n", "00\n"), "measles.csv"))
    series = publish_series(anywhere, "2025-03-14")
    assert series["value"].tolist() == [10, 20, 30, 40]
    assert series.iloc[-1][["article", "disease", "country", "url", "credit", "load_id"]].tolist() == [
        *(TITLE, "cholera", "MWI", "https://en.wikipedia.org/w/index.php?oldid=4"),
        *("Wikipedia, CC BY-SA 4.0", load),
    ]
    flagged = export(anywhere, "outbreak_series_history").query("flag != ''")
    assert flagged[["revision", "value", "flag", "version"]].values.tolist() == [[5, 45, "vandalism", 5]]
    daily = export(anywhere, "outbreak_series_daily")
    assert daily[["value", "interpolated"]].values.tolist()[:3] == [[10, False], [15, True], [20, False]]
    assert (export(anywhere, "outbreak_series_errors")["rmse"] > 0).tolist() == [0, 0, 0, 0, 1, 0]

    assert publish_series(anywhere, "2025-03-04")[["value", "is_current"]].values.tolist() == [
        [10, 0],
        [20, 0],
    ]
    pd.testing.assert_frame_equal(publish_series(anywhere, "2025-03-14"), series)
    assert publish(anywhere, "2025-03-14")[["disease", "cases"]].values.tolist() == [["cholera", 40]]


def test_a_retraction_gives_a_corrected_edition_even_an_empty_one(anywhere):
    loads = [add_revisions(anywhere, HISTORY[2:]), add_revisions(anywhere, HISTORY[:2])]
    assert publish_series(anywhere, "2025-03-14")["revision"].tolist() == [1, 2, 3, 4]
    for revisions in ([3, 3, 3, 4], []):
        with anywhere.warehouse.writing() as connection:
            retract(connection, loads.pop())
        assert publish_series(anywhere, "2025-03-14")["revision"].tolist() == revisions


def test_only_new_revisions_are_parsed_and_one_hidden_later_loses_its_figures(home):
    add_revisions(home, [*HISTORY, VANDAL, REVERT])
    dates = ("2025-03-04", "2025-03-14", "2025-03-21")
    assert [read_all(home, date, untrained()) for date in dates] == [2, 4, 0]
    assert read_all(home, "2025-03-21", untrained("retrained")) == 6

    add_revisions(home, [replace(VANDAL, text=None)])
    today = str(pd.Timestamp.now("UTC").date())
    assert read_all(home, today, untrained()) == 1
    assert publish_series(home, today, "outbreak_series_history")["value"].tolist() == [10, 20, 30, 40]


def test_an_article_that_was_not_read_holds_up_no_other(home):
    add_revisions(home, HISTORY)
    read_all(home, "2025-03-14", untrained())
    add_revisions(home, HISTORY, title="Measles in Romania", page=8)
    weekly.publish(home, at("2025-03-14"), untrained(), "run")
    assert set(export(home, "outbreak_series")["article"]) == {TITLE}
    assert "'Measles in Romania' could not be read" in publish(home, "2025-03-14")["notes"][0]


def test_bare_files_of_one_name_are_one_articles_revisions(home):
    for date, cases in (("2025-03-03", 12), ("2025-03-10", 30)):
        text = infobox(f"{cases} ({{{{as of|{date[:4]}|03|{date[8:]}}}}})")
        ingest(home, "wikipedia", RawFile("Cholera in Malawi.txt", text.encode()), day(date))
    series = publish_series(home, "2025-03-14")
    assert series[["place", "value", "load_id"]].values.tolist() == [["Malawi", 12, 1], ["Malawi", 30, 2]]
    assert series[["revision", "url"]].isna().all(axis=None)
    assert publish(home, "2025-03-14")["cases"].tolist() == [30]


def test_there_is_nothing_to_publish_before_the_first_revision(home):
    add_revisions(home, HISTORY)
    with pytest.raises(NothingToDo, match="No Wikipedia revision"):
        publish_series(home, "2025-02-01")


def test_errors_are_plotted_once_for_each_edition(home):
    add_revisions(home, [*HISTORY, VANDAL, REVERT])
    with pytest.raises(NothingToDo):
        log_errors(home, int(publish_series(home, "2025-03-14")["edition_id"][0]))
    ingest(home, "official", as_file(OFFICIAL))
    for _ in range(2):
        log_errors(home, int(publish_series(home, "2025-03-14")["edition_id"][0]))
    registry = Registry(home)
    (run,) = registry.client.search_runs([registry.experiment("wikipedia")])
    assert run.data.metrics == {"rmse_cases": 0}
    assert [file.path for file in registry.client.list_artifacts(run.info.run_id)] == ["rmse_1.png"]


def test_wikipedia_and_the_news_make_one_event_and_a_table_goes_before_the_infobox(home):
    add(home, report("a", "2025-03-02", cases=15, deaths=2))
    add_revisions(home, [replace(r, text=infobox(900 + r.id) + r.text) for r in HISTORY])
    add_revisions(home, HISTORY, title="Cholera in Malawi", page=8)
    publish_series(home, "2025-03-07")
    event = publish(home, "2025-03-07").squeeze()
    assert event[["status", "cases", "deaths", "articles"]].tolist() == ["new", 40, 2, 2]
    assert event["evidence"].startswith("Malawi had 40 cases by 7 March 2025 (Wikipedia's table")
    assert event["url"].endswith("oldid=4")
    assert export(home, "event_reports")["source"].tolist() == ["wikipedia", "news", *["wikipedia"] * 3]


def test_a_lesser_origin_fills_only_the_long_gaps_of_a_table(home):
    rows = table({day("2025-01-01"): 10, day("2025-01-11"): 20, day("2025-03-11"): 90})
    boxes = {"2025-01-05": 15, "2025-02-10": 50}
    revisions = [Revision(n, pd.Timestamp(t), infobox(boxes[t])) for n, t in enumerate(boxes, 1)]
    add_revisions(home, [*revisions, Revision(3, pd.Timestamp("2025-03-12"), infobox(50) + rows)])
    assert publish_series(home, "2025-03-14")["value"].tolist() == [15, 50, 10, 20, 90]
    publish(home, "2025-03-14")
    assert export(home, "event_reports")["cases"].tolist() == [10, 20, 50, 90]


def test_an_old_outbreak_is_thinned_and_stays_old_when_it_is_edited(home):
    totals = {date.date(): 10 * n for n, date in enumerate(pd.date_range("2014-01-01", periods=400), 1)}
    then, now = pd.Timestamp("2015-02-05"), pd.Timestamp("2025-03-12")
    add_revisions(home, [Revision(1, then, table(totals)), Revision(2, now, infobox(4100) + table(totals))])
    assert 4100 in publish_series(home, "2025-03-14")["value"].tolist()
    assert publish(home, "2025-03-14")[["status", "cases"]].values.tolist() == [["earlier", 4000]]
    assert len(export(home, "event_reports")) == 16


def test_a_long_outbreak_that_is_first_read_this_week_is_not_new(home):
    add_revisions(home, growing(20, "2024-10-29", days=7)[-1:])
    publish_series(home, "2025-03-14")
    assert publish(home, "2025-03-14")[["status", "cases"]].values.tolist() == [["updated", 200]]


def test_events_go_out_with_last_weeks_series_and_a_note_when_this_weeks_fail(home):
    add_revisions(home, HISTORY)
    add(home, report("a", "2025-03-13", disease="measles"))
    publish_series(home, "2025-03-07")
    events.publish(home, at("2025-03-14"), 1, Given(), "run", note_setback(home, at("2025-03-14")))
    published = export(home, "events")
    assert published["disease"].tolist() == ["cholera", "measles"]
    assert "those of 2025-03-07 stand in" in published["notes"][0]
    assert export(home, "outbreak_series")["stale"].notna().all()
    assert publish_series(home, "2025-03-14")["stale"].isna().all()
