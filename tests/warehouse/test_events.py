"""Publishing events from given extractions, on both databases."""

import pandas as pd
import pytest
import sqlalchemy as sa

from pipelines.outcomes import NothingToDo
from pipelines.warehouse import schema
from pipelines.warehouse.loads import retract
from tests.news import Given, add, publish, report
from tests.support import export

FIRST = report("a", "2025-03-02", cases=38, deaths=2)
UPDATE = report("b", "2025-03-12", cases=164)
MEASLES = report("c", "2025-03-13", disease="measles", country="ROU", cases=10**30)


@pytest.fixture
def anywhere(make_home, warehouse_url):
    return make_home(f"[storage]\nwarehouse = '{warehouse_url}'")


def stored_rows(home):
    tables = [schema.editions, schema.event_rows, schema.event_report_rows, schema.edition_loads]
    with home.warehouse.reading() as connection:
        return sum(connection.scalar(sa.select(sa.func.count()).select_from(table)) for table in tables)


def test_each_date_shows_what_was_known_then_in_whatever_order_they_ran(anywhere):
    add(anywhere, FIRST, UPDATE, MEASLES, {"text": "No event."})
    later, earlier = publish(anywhere, "2025-03-14"), publish(anywhere, "2025-03-07")
    assert earlier[["status", "cases", "is_current"]].values.tolist() == [["new", 38, 0]]
    assert later[["status", "is_current"]].values.tolist() == [["updated", 1], ["new", 1]]
    cholera = later.iloc[0]
    assert cholera[["event_id", "cases", "deaths"]].tolist() == [earlier["event_id"][0], 164, 2]
    assert cholera[["evidence", "url"]].tolist() == ["Said in b.", "https://news.example/b"]
    moves = export(anywhere, "event_reports").query("is_current == 1 and disease == 'cholera'")
    assert moves[["document_id", "total_cases", "source"]].values.tolist() == [
        ["a", 38, "news"],
        ["b", 164, "news"],
    ]

    rows = stored_rows(anywhere)
    add(anywhere, report("a", "2025-03-02", cases=999), report("d", "2025-03-20", cases=500))
    pd.testing.assert_frame_equal(publish(anywhere, "2025-03-14"), later)
    pd.testing.assert_frame_equal(publish(anywhere, "2025-03-07"), earlier)
    assert stored_rows(anywhere) == rows


def test_a_retraction_gives_a_corrected_edition_even_an_empty_one(anywhere):
    loads = [add(anywhere, FIRST)]
    right = publish(anywhere, "2025-03-14")
    loads.append(add(anywhere, UPDATE))
    assert publish(anywhere, "2025-03-14")["cases"].tolist() == [164]
    for expected in (right, right.head(0)):
        with anywhere.warehouse.writing() as connection:
            retract(connection, loads.pop())
        assert publish(anywhere, "2025-03-14").to_csv() == expected.to_csv()


def test_a_quiet_week_stores_only_its_edition(home):
    add(home, *(report(f"n{n}", "2025-01-01", disease=f"disease {n}") for n in range(20)))
    publish(home, "2025-03-07")
    rows = stored_rows(home)
    events = publish(home, "2025-03-14")
    assert (len(events), stored_rows(home)) == (20, rows + 1)
    assert "Stale news: imported files (ends 2025-01-01)" in events["notes"][0]


def test_an_article_is_extracted_once_for_each_extractor(home):
    extractor, retrained = Given(), Given("second")
    add(home, FIRST, UPDATE)
    for date in ("2025-03-07", "2025-03-14", "2025-03-21"):
        publish(home, date, extractor)
    publish(home, "2025-03-21", retrained)
    assert extractor.read == retrained.read == ["a", "b"]


def test_articles_that_the_extractor_fails_on_are_counted_and_stop_neither_this_week_nor_the_next(home):
    add(home, FIRST, *(bad | {"title": "Not what this extractor expects"} for bad in (UPDATE, MEASLES)))
    for date in ("2025-03-14", "2025-03-21"):
        events = publish(home, date)
        assert events["cases"].tolist() == [38]
        assert "2 of the articles could not be extracted" in events["notes"][0]


def test_an_extractor_that_fails_on_everything_publishes_nothing(home):
    class Broken(Given):
        def extract(self, documents):
            raise MemoryError

    add(home, FIRST)
    with pytest.raises(MemoryError):
        publish(home, "2025-03-14", Broken())
    assert stored_rows(home) == 0


def test_there_is_nothing_to_publish_before_the_first_article(home):
    add(home, FIRST)
    with pytest.raises(NothingToDo, match="No news was known by 2025-03-01"):
        publish(home, "2025-03-01")
