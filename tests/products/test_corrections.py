import datetime as dt

import pytest

from models.errors import TocsinError
from pipelines import clock
from pipelines.products.events.corrections import as_typed, current_event, record_correction
from pipelines.products.events.training import training_set
from pipelines.warehouse.loads import retract
from tests import news

TODAY = clock.now().date()


@pytest.fixture
def event_id(home):
    days = [str(TODAY - dt.timedelta(days=n)) for n in (3, 2)]
    news.add(
        home, news.report("a", days[0], cases=40, deaths=2), news.report("b", days[1], cases=900, deaths=3)
    )
    return news.publish(home, str(TODAY))["event_id"][0]


def correct(home, event_id, **typed):
    return record_correction(home, event_id, "ann", as_typed(current_event(home, event_id)) | typed)


def test_a_correction_is_published_is_a_label_and_can_be_retracted(home, event_id):
    load = correct(home, event_id, disease="Bird Flu", place="zomba", cases="90", deaths="")
    event = news.publish(home, str(TODAY)).iloc[0]
    assert event[["disease", "place", "cases", "articles"]].tolist() == ["avian influenza", "Zomba", 90, 2]
    assert (round(event["latitude"]), event[["deaths"]].isna().all()) == (-15, True)
    label = training_set(home)[-1]
    assert (label.id, label.outbreak, label.events[0].cases) == ("b", True, 90)
    assert "hospitalised" not in label.events[0].model_fields_set

    with home.warehouse.writing() as connection:
        retract(connection, load)
    assert news.publish(home, str(TODAY))[["disease", "cases"]].values.tolist() == [["cholera", 900]]


def test_a_newer_article_still_moves_a_corrected_total(home, event_id):
    correct(home, event_id, cases="20")
    assert news.publish(home, str(TODAY))["cases"].tolist() == [20]
    news.add(home, news.report("c", str(TODAY), cases=120))
    assert news.publish(home, str(TODAY))["cases"].tolist() == [120]


def test_two_corrections_before_a_run_both_hold(home, event_id):
    correct(home, event_id, disease="measles")
    correct(home, event_id, cases="90")
    assert news.publish(home, str(TODAY))[["disease", "cases"]].values.tolist() == [["measles", 90]]


def test_a_wrong_event_goes_but_not_from_earlier_dates(home, event_id):
    record_correction(home, event_id, "ann", None)
    assert news.publish(home, str(TODAY)).empty
    assert [(label.id, label.outbreak) for label in training_set(home)[-2:]] == [("a", False), ("b", False)]
    assert len(news.publish(home, str(TODAY - dt.timedelta(days=1)))) == 1


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({}, "Nothing was changed"),
        ({"cases": "12.5"}, "whole number"),
        ({"disease": "zorblax"}, "not a known disease"),
        ({"country": "Narnia"}, "not a known country"),
        ({"place": "Paris"}, "no 'Paris' in Malawi"),
    ],
)
def test_a_bad_correction_says_why(home, event_id, typed, message):
    with pytest.raises(TocsinError, match=message):
        correct(home, event_id, **typed)
