import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.text.merging import COLUMN_TYPES, merge

START = pd.Timestamp("2025-01-01")
TEXAS = {"country": "USA", "place": "Lubbock", "precision": "town", "latitude": 33.6, "longitude": -101.9}
NEARBY = TEXAS | {"place": "Odessa", "latitude": 31.8, "longitude": -102.4}
NEW_YORK = TEXAS | {"place": "Albany", "latitude": 42.7, "longitude": -73.8}
DISTRICT = {"place": "Zomba", "precision": "town", "latitude": -15.4, "longitude": 35.3}


def merged(*reports, as_of=30):
    """Each report is its day and its fields. They arrived in the order given."""
    rows = []
    for number, (offset, fields) in enumerate(reports):
        date = START + pd.Timedelta(days=offset)
        usual = {"disease": "cholera", "host": "people", "country": "MWI", "precision": "country"}
        own = {"document": f"d{number}", "story": number, "arrival": number, "evidence": f"e{number}"}
        times = {"date": date, "known_at": date, "first_known_at": date}
        rows.append(usual | own | times | {"score": 0.9, "worldwide": False} | fields)
    return merge(
        pd.DataFrame(rows, columns=list(COLUMN_TYPES)), (START + pd.Timedelta(days=as_of)).date(), 60
    )


def test_updates_and_copies_are_one_event_with_the_newest_totals():
    first = {"cases": 38, "deaths": 2, "story": 0}
    events, reports = merged((0, first), (9, {"cases": 164}), (20, first))
    event = events.iloc[0]
    assert len(events) == 1
    assert event[["cases", "deaths", "articles", "stories", "evidence"]].tolist() == [164, 2, 3, 2, "e1"]
    assert (event["latest_date"] - event["first_date"]).days == 20
    assert reports["total_cases"].tolist() == [38, 164, 164]
    assert reports["is_copy"].tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("other", "offset", "events"),
    [
        ({"disease": "measles"}, 1, 2),
        ({"country": "ZMB"}, 1, 2),
        ({"host": "animals"}, 1, 2),
        ({"subtype": "O139"}, 1, 2),
        ({"subtype": "o1"}, 1, 1),
        ({"subtype": None}, 1, 1),
        (DISTRICT, 1, 1),
        ({}, 60, 1),
        ({}, 61, 2),
    ],
)
def test_what_makes_another_event(other, offset, events):
    assert len(merged((0, {"subtype": "O1"}), (offset, other))[0]) == events


def test_reports_that_name_no_country_merge_only_with_their_copies():
    nowhere = {"country": None}
    assert merged((0, nowhere), (1, nowhere), (2, nowhere | {"story": 0}))[0]["articles"].tolist() == [2, 1]


def test_distant_clusters_in_a_large_country_stay_apart_and_take_no_national_total():
    national = {"country": "USA", "cases": 900}
    events, _ = merged((0, TEXAS | {"cases": 5}), (1, NEW_YORK | {"cases": 3}), (2, NEARBY), (3, national))
    assert events[["cases", "articles"]].values.tolist() == [[5, 2], [3, 1], [900, 1]]
    assert merged((0, national), (1, NEW_YORK | {"cases": 3}))[0]["cases"].tolist() == [900, 3]


@pytest.mark.parametrize(
    ("later", "total"),
    [
        ({"cases": 500, "story": 1}, 500),
        ({"cases": 380}, 380),
        ({"cases": 300}, 412),
        ({"cases": 380, "event_date": START}, 412),
        ({"cases": 380} | DISTRICT, 412),
        ({"cases": 12}, 412),
        ({"cases": 90_000, "worldwide": True}, 412),
        ({}, 412),
    ],
    ids=["rewritten", "revised", "stale", "older", "district", "fraction", "worldwide", "unstated"],
)
def test_which_later_counts_replace_a_total(later, total):
    newest = {"cases": 412, "event_date": START + pd.Timedelta(days=4)}
    assert merged((0, {"cases": 300}), (5, newest), (9, later))[0]["cases"].tolist() == [total]


def test_a_worldwide_total_is_shown_only_with_no_country():
    events, reports = merged(
        (0, {"cases": 9, "worldwide": True}), (0, {"cases": 9, "worldwide": True, "country": None})
    )
    assert events.dropna(subset="cases")["country"].isna().tolist() == [True]
    assert reports.query("country == 'MWI'")["cases"].isna().all()


def test_the_status_picks_out_this_weeks():
    late_import = {"disease": "old", "date": None, "event_date": START - pd.Timedelta(days=900)}
    events, _ = merged(
        (0, {"disease": "quiet"}),
        (29, {"disease": "quiet", "story": 0}),
        (0, {"disease": "going on"}),
        (23, {"disease": "going on"}),
        (29, {"disease": "fresh", "date": None}),
        (29, late_import),
    )
    statuses = events.set_index("disease")["status"].to_dict()
    assert statuses == {"quiet": "earlier", "going on": "updated", "fresh": "new", "old": "earlier"}
    assert events.set_index("disease")["first_date"]["fresh"] == START + pd.Timedelta(days=29)


def test_an_id_survives_later_articles_even_those_dated_earlier():
    before, _ = merged((10, {"cases": 5}))
    after, _ = merged((10, {"cases": 5}), (20, {"cases": 9, "subtype": "O1"}), (2, DISTRICT))
    assert after["event_id"].tolist() == before["event_id"].tolist()


REPORTS = st.tuples(
    st.integers(0, 200),
    st.builds(
        lambda place, rest: place | rest,
        st.sampled_from([{}, TEXAS, NEARBY, NEW_YORK, DISTRICT, {"country": "USA"}, {"country": None}]),
        st.fixed_dictionaries(
            {
                "disease": st.sampled_from(["cholera", None]),
                "subtype": st.sampled_from(["O1", "O139", None]),
                "cases": st.none() | st.integers(0, 9),
                "story": st.integers(0, 4),
            }
        ),
    ),
)


@given(st.lists(REPORTS, max_size=20), st.lists(REPORTS, max_size=10))
def test_every_report_is_in_one_event_and_later_ones_move_none(earlier, later):
    events, reports = merged(*earlier)
    assert events["event_id"].is_unique
    assert reports["event_id"].value_counts().to_dict() == events.set_index("event_id")["articles"].to_dict()
    assert set(events["cases"].dropna()) <= set(reports["cases"].dropna())

    _, more = merged(*earlier, *((offset + 201, fields) for offset, fields in later))
    pd.testing.assert_frame_equal(more.head(len(earlier)), reports)
