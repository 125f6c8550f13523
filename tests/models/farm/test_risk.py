from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from models.farm import hazard
from models.farm.country import Country, Records, day_number
from models.farm.methods import (
    METHODS,
    cut_off_table,
    forward_risks,
    held_out_days,
    model_class,
    risk_metrics,
)
from models.farm.options import FarmOptions
from models.farm.ranking import ranked_farms
from models.farm.simulation import World, simulate
from models.farm.situation import Epidemic
from models.fit_cache import FitCache
from tests.farms import cases_known_by

WORLD = World(farms=800, vehicles=120, days=50, by_vehicle=0.2, introductions=8)
TODAY = day_number(WORLD.start) + 35
DATE = pd.Timestamp(WORLD.start) + pd.Timedelta(days=35)


@pytest.fixture(scope="module")
def records():
    return simulate(WORLD)


def epidemic(records):
    return Epidemic(Country.of(records), FarmOptions(network_epochs=20))


def ranked(records, method="hazard", day=TODAY):
    own = epidemic(records)
    model = model_class(method).fit(own, day)
    return ranked_farms(model.model_validate_json(model.model_dump_json()), own, day)


@pytest.mark.parametrize("method", METHODS)
def test_later_records_and_the_order_of_rows_change_nothing(records, method):
    cut = Records(
        records.farms[::-1],
        cases_known_by(records.cases, DATE)[::-1],
        records.visits[records.visits["time"] < DATE + pd.Timedelta(days=1)][::-1].astype(
            {"vehicle_id": str, "purpose": str}
        ),
    )
    whole = ranked(records, method)
    pd.testing.assert_frame_equal(whole, ranked(cut, method), check_exact=True)
    assert len(whole) == WORLD.farms - cut.cases["date_confirmed"].count()
    assert whole["risk"].between(0, 1).all()


def test_next_weeks_contest_reuses_the_networks_of_this_weeks(records):
    stored = {}
    this_week = Records(
        records.farms,
        cases_known_by(records.cases, DATE),
        records.visits[records.visits["time"] < DATE + pd.Timedelta(days=1)],
    )
    fitted = [
        model_class("network").fit(replace(epidemic(known), fits=FitCache(stored)), TODAY - 7)
        for known in (this_week, records)
    ]
    assert len(stored) == 1
    assert fitted[1] == model_class("network").fit(epidemic(records), TODAY - 7)


def test_visits_beat_the_kernel_where_vehicles_carry_the_virus(records):
    own = epidemic(records)
    days = held_out_days(own, TODAY + 14)
    kernel, found = (forward_risks(method, own, days) for method in ("kernel", "hazard"))
    assert risk_metrics(found)["recall_top5"] > 1.5 * risk_metrics(kernel)["recall_top5"]
    assert 0.6 < risk_metrics(found)["expected_over_observed"] < 1.6
    table = cut_off_table(found)
    assert (len(table), table["recall"][0], table["likelihood_ratio"][0]) == (101, 1, 1)
    np.testing.assert_allclose(table["posterior"], table["precision"])


def test_the_gradient_is_that_of_the_loss(records):
    own = epidemic(records)
    model, lesson = hazard.Prior.fit(own, TODAY), list(own.lessons(TODAY))[-5]
    seen, outcomes = model.exposures(lesson.situation), hazard.Outcomes.of([lesson], 10)
    logs = {name: np.array(values) for name, values in model.logs.items()}
    parts = hazard.parts_of(logs, seen)
    for name, slopes in hazard.gradients(logs, seen, parts, outcomes.loss(parts.hazard)[1]).items():
        step = 0.01 * np.eye(len(slopes))[0]
        up, down = (
            outcomes.loss(hazard.parts_of(logs | {name: logs[name] + s}, seen).hazard)[0]
            for s in (step, -step)
        )
        assert (up - down) / 0.02 == pytest.approx(slopes[0], rel=0.02, abs=1e-3)


FARMS = pd.DataFrame(
    {"farm_id": list("ABCDE"), "x": [0, 1000, 90_000, 95_000, None], "y": [0, 0, 0, 0, None]}
)
FIRST_CASE = pd.DataFrame({"farm_id": ["A"], "date_confirmed": DATE})


def test_on_the_first_day_the_priors_rank_and_explain():
    times = [DATE - pd.Timedelta(hours=40), DATE - pd.Timedelta(hours=35)]
    visits = pd.DataFrame({"vehicle_id": "V12", "facility_id": ["A", "C"], "time": times, "purpose": "egg"})
    found = ranked(
        Records(
            pd.concat([FARMS, FARMS[3:4].loc[[3] * 500].assign(farm_id=[f"Z{n}" for n in range(500)])]),
            FIRST_CASE,
            visits,
        )
    )
    reasons = found.set_index("farm_id")["reason"]
    assert set(found["farm_id"][:2]) == {"B", "C"}
    assert reasons["B"] == "1.0 km from A, confirmed today"
    assert reasons["C"] == "egg vehicle V12 came on 3 February, 5 hours after leaving A"
    assert reasons["E"] == "no recent contact traced to a case, and no coordinates"


def reasons_of(cases=FIRST_CASE, **others):
    return ranked(Records(FARMS, cases, **others), "prior").set_index("farm_id")["reason"]


def round_of(**days_ago):
    times = [DATE - pd.Timedelta(days=days) for days in days_ago.values()]
    return pd.DataFrame({"vehicle_id": "V", "facility_id": list(days_ago), "time": times, "purpose": "egg"})


def test_dates_alone_give_no_hours():
    found = reasons_of(visits=round_of(A=1, C=1, D=0))
    assert found["C"].endswith("came on 4 February, the same day as A")
    assert found["D"].endswith("1 day after leaving A")


def test_reasons_deny_no_case_contact_or_suspicion():
    assert reasons_of(FIRST_CASE.assign(farm_id="E"))["A"].endswith("of those with coordinates")
    assert reasons_of(visits=round_of(A=20, C=19))["C"].startswith("only a weak contact: egg vehicle V")
    suspicion = pd.DataFrame({"farm_id": ["B"], "date_suspected": DATE})
    found = reasons_of(pd.concat([FIRST_CASE, suspicion]))
    assert found["B"] == "under suspicion since 5 February; 1.0 km from A, confirmed today"


def test_a_restocked_farm_is_not_its_own_neighbour():
    cases = FIRST_CASE.assign(date_confirmed=DATE - pd.Timedelta(days=20))
    stocking = pd.DataFrame({"farm_id": ["A"], "start": DATE, "end": pd.NaT})
    assert reasons_of(cases, stocking=stocking)["A"].endswith("no other case nearby")
    situation = epidemic(Records(FARMS, cases, stocking=stocking)).situation(TODAY)
    assert next(situation.distances())[0, 0] > 1000
    assert situation.past_cases[:2].tolist() == [[0, 0], [1, 1]]


def test_a_quiet_week_has_small_risks(records):
    for quiet in ranked(replace(records, cases=records.cases[:0])), ranked(records, day=TODAY + 200):
        assert 0 < quiet["risk"].sum() < 2
        assert set(quiet["reason"]) == {"no case in the last 35 days"}


def test_empty_and_culled_farms_leave_the_list_and_restocked_ones_return():
    day = lambda offset: DATE + pd.Timedelta(days=offset)  # noqa: E731
    stocking = pd.DataFrame(
        [("A", day(-50), day(1)), ("A", day(60), None), ("B", day(-50), day(-2)), ("D", day(-9), day(30))],
        columns=["farm_id", "start", "end"],
    )
    records = Records(
        FARMS, FIRST_CASE, stocking=stocking, culls=pd.DataFrame({"farm_id": ["C"], "date": DATE})
    )
    now, later = (ranked(records, day=TODAY + offset).set_index("farm_id") for offset in (0, 60))
    assert now["status"].to_dict() == {"B": "empty", "C": "culled", "D": "stocked", "E": "stocked"}
    assert now["rank"].dropna().index.sort_values().tolist() == ["D", "E"]
    assert later["status"]["A"] == "stocked"
    assert epidemic(records).situation(TODAY + 60).had_outbreak.tolist() == [True, False]
