"""The loop of reports, reviews and maps, on both databases."""

import pandas as pd
import pytest

from models.errors import TocsinError
from pipelines.products.maps import plan
from pipelines.products.maps.reviewing import open_reviews, record_answer
from pipelines.registry import Registry
from pipelines.warehouse.loads import retract
from tests import news
from tests.maps import SETTINGS, answer, reports, run, view, write_covariates
from tests.support import at, export, load

WEST = (17, 19)


@pytest.fixture
def anywhere(make_home, warehouse_url):
    home = make_home(f"{SETTINGS}[storage]\nwarehouse = '{warehouse_url}'")
    write_covariates(home.path / "covariates")
    return home


def versions(home):
    return sorted((v.name, int(v.version)) for v in Registry(home).client.search_model_versions())


def test_a_surprising_report_waits_until_a_review_gives_it_weight(anywhere):
    load(anywhere, reports("a", 60), "occurrences", "2025-03-01")
    first = run(anywhere, "2025-03-07")
    assert first["suitability"].isna().all()
    assert set(first["score"]) == {0.8}
    assert "Default rule" in view(anywhere, "risk_map_files", "2025-03-07")["message"][0]
    risk = view(anywhere, "risk_maps", "2025-03-07").set_index("country")
    assert risk.loc[["ZWE", "NAM"], "extent"].tolist() == ["presence", "uncertain"]
    assert risk.loc["ZWE", "suitability"] > 3 * risk.loc["NAM", "suitability"]

    load(anywhere, reports("w", 2, WEST), "occurrences", "2025-03-10")
    second = run(anywhere, "2025-03-14")
    assert second.loc[["w0", "w1"], ["status", "weight"]].values.tolist() == [["waiting", 0]] * 2
    assert second.loc["w0", "distance_km"] > 100
    assert view(anywhere, "review_queue", "2025-03-14")["why"].tolist() == ["unscored"] * 2 + ["audit"] * 10
    assert versions(anywhere) == [("niche-dengue", 1)]

    answer(anywhere, ["w0"], "valid", "2025-03-15")
    third = run(anywhere, "2025-03-21")
    assert third.loc["w0", ["scored_by", "weight"]].tolist() == ["reviewers", 1]
    assert third.loc["w1", "status"] == "waiting"
    assert third["suitability"].equals(second["suitability"])
    registered = [("niche-dengue", 1), ("niche-dengue", 2), ("validation-dengue", 1)]
    assert versions(anywhere) == registered

    editions = export(anywhere, "risk_map_files")["edition_id"].tolist()
    pd.testing.assert_frame_equal(run(anywhere, "2025-03-21"), third)
    pd.testing.assert_frame_equal(run(anywhere, "2025-03-07"), first.assign(is_current=0))
    assert export(anywhere, "risk_map_files")["edition_id"].tolist() == editions
    assert versions(anywhere) == registered
    assert int(Registry(anywhere).champion("niche-dengue").version) == 2


def test_news_and_few_reports_give_an_extent_and_a_queue_that_the_page_can_answer(anywhere):
    place = {"place": "Lilongwe", "precision": "town", "latitude": -13.97, "longitude": 33.79}
    news.add(anywhere, news.report("a", "2025-03-02", **place), news.report("b", "2025-03-02", country="ROU"))
    news.publish(anywhere, "2025-03-07")
    load(anywhere, reports("t", 1, trusted="yes"), "occurrences", "2025-03-01")
    assert plan.diseases_to_model(anywhere, at("2025-03-07")) == []
    found = run(anywhere, "2025-03-07")
    assert found[["disease", "feed", "score"]].values.tolist() == [
        ["cholera", "news.example", 0.8],
        ["dengue", "imported", 1],
    ]
    assert view(anywhere, "risk_map_files", "2025-03-07")["message"].str.contains("and there are 1").all()
    assert view(anywhere, "risk_maps", "2025-03-07").query("reports > 0")["country"][:1].tolist() == ["MWI"]

    (report_id,) = open_reviews(anywhere, "Ann")["report_id"]
    for said in ("valid", "invalid", "valid"):
        record_answer(anywhere, report_id, "Ann", said)
    assert [len(open_reviews(anywhere, name)) for name in ("ann", "bob")] == [0, 1]
    assert export(anywhere, "reviews")["answer"].tolist() == ["valid", "invalid", "valid"]
    for arguments in ("nothing", "ann", "valid"), (report_id, "ann", "perhaps"):
        with pytest.raises(TocsinError):
            record_answer(anywhere, *arguments)


def test_retracting_every_report_publishes_an_empty_edition(anywhere):
    wrong = load(anywhere, reports("a", 3), "occurrences", "2025-03-01")
    assert len(run(anywhere, "2025-03-07")) == 3
    with anywhere.warehouse.writing() as connection:
        retract(connection, wrong)
    assert run(anywhere, "2025-03-07").empty
    assert open_reviews(anywhere, "ann").empty
