import datetime as dt

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from models.geography.borders import world
from models.validation.cascade import Cascade
from models.validation.checks import check_locations
from models.validation.extent import extent_classes, signed_distance
from models.validation.options import ValidationOptions
from models.validation.queue import audit_sample, likely_effect, map_weights
from models.validation.reviews import ANSWERS, review_scores
from models.validation.scorers import SCORERS, scorer_metrics

TODAY = dt.date(2026, 6, 1)
OPTIONS = ValidationOptions()


def reports(*rows, **columns):
    frame = pd.DataFrame(rows, columns=["longitude", "latitude", "country"])
    usual = {"disease": "dengue", "date": pd.Timestamp(TODAY), "precision": "point", "score": 1.0}
    return frame.assign(**usual | columns)


@pytest.mark.parametrize(
    ("point", "country", "problem"),
    [
        ((2.35, 48.86, "FRA"), "FRA", ""),
        ((10.75, 59.91, None), "NOR", ""),
        ((17.08, -22.56, "NAM"), "NAM", ""),
        ((55.45, -20.88, "REU"), "REU", ""),
        ((-179.98, -16.8, None), "FJI", ""),
        ((103.85, 1.29, None), "SGP", ""),
        ((7.82, 48.57, "FRA"), "FRA", ""),
        ((-66.06, 18.40, "USA"), "PRI", ""),
        ((114.17, 22.32, "CHN"), "HKG", ""),
        ((166.45, -22.27, "FRA"), "NCL", ""),
        ((34.1, 44.95, "UKR"), "UKR", ""),
        ((-66.06, 18.40, "FRA"), "FRA", "stated country"),
        ((-30.0, 30.0, None), None, "at sea"),
        ((-1.29, 36.82, "KEN"), "KEN", "swapped"),
        ((13.4, 52.5, "FRA"), "FRA", "stated country"),
        ((0.0, 0.0, None), None, "coordinates"),
        ((np.nan, 95.0, None), None, "coordinates"),
    ],
)
def test_land_and_country(point, country, problem):
    checked = check_locations(reports(point)).iloc[0]
    assert (checked["country"] if pd.notna(checked["country"]) else None) == country
    assert problem in checked["problem"]
    assert bool(problem) == bool(checked["problem"])


def test_offshore_points_are_snapped_centroids_are_countries_and_repeats_are_named():
    chad = world().units.set_index("country")["shape"]["TCD"].centroid
    rows = reports((-9.52, 38.78, None), (chad.x, chad.y, None), (2.35, 48.86, None), (2.351, 48.861, None))
    checked = check_locations(rows.set_axis([7, 5, 3, 1]))
    assert -9.52 < checked["longitude"][7] < -9.45
    assert checked["precision_weight"].tolist() == [1, 0, 1, 1]
    assert checked["problem"].str.contains("repeats").tolist() == [False, False, False, True]


def test_geocoders_country_points_are_told_from_towns_and_villages():
    countries = [(-51.925, -14.235), (-55, -10), (78.9629, 20.5937), (79, 22), (105, 35)]
    places = [(90.25, 23.85), (20.082, 41.112), (29.925, -3.427), (-53.3, -12.4), (-70, -5)]
    checked = check_locations(reports(*((x, y, None) for x, y in countries + places)))
    assert checked["precision"].tolist() == ["country"] * 5 + ["point"] * 5


def test_the_extent_and_distances_across_the_antimeridian():
    known = pd.concat(
        [
            reports((178.44, -18.1, "FJI"), (36.8, -1.3, "KEN")),
            reports((32.6, 0.3, "UGA"), date=pd.Timestamp("2020-01-01")),
            reports((2.35, 48.86, "FRA"), score=0.3),
        ]
    )
    classes = extent_classes(known, world(), TODAY)
    inside = dict(classes.query("extent != 'uncertain'")[["country", "extent"]].values)
    assert inside == {"FJI": "presence", "KEN": "presence", "UGA": "possible presence"}
    tonga, nairobi = signed_distance(reports((-175.2, -21.14, None), (36.8, -1.3, None)), classes, world())
    assert 300 < tonga < 500
    assert -140 < nairobi < -100


def test_first_level_units_take_their_countrys_place():
    halves = [shapely.box(34, -5, 38, 5), shapely.box(38, -5, 42, 5)]
    borders = world().divided(pd.DataFrame({"country": "KEN", "unit": ["West", "East"], "shape": halves}))
    classes = extent_classes(reports((36.8, -1.3, "KEN")), borders, TODAY).query("country == 'KEN'")
    assert classes[["unit", "extent"]].values.tolist() == [
        ["West", "presence"],
        ["East", "possible presence"],
    ]


def reviewed(size, seed):
    lots = np.random.default_rng(seed)
    rows = pd.DataFrame({"suitability": lots.random(size), "distance_km": lots.normal(-300, 900, size)})
    rows = rows.assign(feed=lots.choice(["press", "who"], size), nearest_km=lots.exponential(100, size))
    odds = 6 * rows["suitability"] - rows["distance_km"] / 300 - 2 + 2 * (rows["feed"] == "who")
    return rows.assign(review_score=lots.binomial(4, 1 / (1 + np.exp(-odds))) / 4)


@pytest.mark.parametrize("method", SCORERS)
def test_each_scorer_beats_the_mean_where_it_answers_and_survives_storage(method):
    training, test = reviewed(300, 0), reviewed(500, 1).assign(feed=["new"] + ["press"] * 499)
    scorer = SCORERS[method].fit(training, OPTIONS)
    scores = SCORERS[method].model_validate_json(scorer.model_dump_json()).scores(test)
    np.testing.assert_array_equal(scores, scorer.scores(test))
    found = scorer_metrics(scores, test["review_score"].to_numpy())
    assert found["coverage"] > 0.1
    assert found["rmse"] < test["review_score"].std()


def test_the_challenger_answers_less_to_keep_a_lower_error():
    training, test = reviewed(400, 0), reviewed(2000, 1)
    strict, lax = (
        scorer_metrics(
            SCORERS["challenger"].fit(training, ValidationOptions(max_error=error)).scores(test),
            test["review_score"].to_numpy(),
        )
        for error in (0.08, 0.2)
    )
    assert strict["rmse"] < 0.1 < lax["rmse"] < 0.2
    assert strict["coverage"] < lax["coverage"]


def test_the_challenger_needs_both_classes_and_keeps_to_what_it_has_seen():
    training, test = reviewed(400, 0), reviewed(200, 1)
    challenger = SCORERS["challenger"]
    assert np.isnan(challenger.fit(training.assign(review_score=0.0), OPTIONS).scores(test)).all()
    scores = challenger.fit(training.query("suitability < 0.5"), OPTIONS).scores(test)
    assert 0.4 < test["suitability"][np.isfinite(scores)].max() < 0.5


def test_the_cascade_has_the_papers_shape_and_needs_fifty_reviews():
    layers = Cascade.fit(reviewed(600, 0), OPTIONS).layers()
    assert 1 < len(layers) <= 5
    assert {len(members) for members in layers} == {6}
    assert np.isnan(Cascade.fit(reviewed(49, 0), OPTIONS).scores(reviewed(5, 1))).all()


def test_a_contrary_reviewer_loses_their_say():
    rows = [(n, name, "valid" if n % 2 else "invalid") for n in range(20) for name in "ab"]
    rows += [(n, "c", "invalid" if n % 2 else "valid") for n in range(20)]
    rows += [(20, "a", "valid"), (20, "c", "invalid"), (21, "d", "uncertain"), (22, "a", "don't know")]
    scores, reviewers = review_scores(pd.DataFrame(rows, columns=["report", "reviewer", "answer"]))
    assert scores[20] > 0.95
    assert (scores[21], 22 in scores) == (0.5, False)
    assert reviewers.set_index("reviewer")["agreement"]["d"] == 0.75


@given(st.dictionaries(st.tuples(st.integers(0, 5), st.sampled_from("abc")), st.sampled_from(list(ANSWERS))))
def test_a_score_lies_among_its_answers(given_answers):
    answers = pd.DataFrame(
        [(*key, a) for key, a in given_answers.items()], columns=["report", "reviewer", "answer"]
    )
    values = (
        answers["answer"].map(ANSWERS).astype(float).groupby(answers["report"]).agg(["min", "max"]).dropna()
    )
    scores = review_scores(answers)[0]
    assert scores.between(values["min"] - 1e-9, values["max"] + 1e-9).all()


def test_weights_and_the_order_of_the_queue():
    rows = pd.DataFrame(
        {"suitability": [0.9, 0.1, 0.9], "distance_km": [800, -300, -300], "nearest_km": [900, 200, 5]}
    ).assign(precision_weight=[1, 1, 0.5], score=[np.nan, 0.2, 0.8])
    assert likely_effect(rows).is_monotonic_decreasing
    assert map_weights(rows).tolist() == [0, 0, 0.4]
    assert [len(audit_sample(pd.Series(map(str, range(n))))) for n in (2, 10, 30, 500)] == [2, 3, 6, 10]
