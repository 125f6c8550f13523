"""Tracing against brute force."""

import datetime as dt
from itertools import permutations

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from models.farm import chains
from models.farm.contacts import attack_rates, case_contacts, farm_contacts
from models.farm.country import Country, Records

START = pd.Timestamp("2026-01-01")
FARMS = list("ABCDE")
END = dt.date(2026, 3, 31)


def at(days):
    return START + pd.Timedelta(days=days)


def country(visits=(), cases=(), moves=()):
    """Visits are vehicle, site and day; cases are farm and day."""
    return Country.of(
        Records(
            pd.DataFrame({"farm_id": FARMS}),
            pd.DataFrame([(farm, at(day)) for farm, day in cases], columns=["farm_id", "date_confirmed"]),
            pd.DataFrame(
                [(v, s, at(d), "egg") for v, s, d in visits],
                columns=["vehicle_id", "facility_id", "time", "purpose"],
            ),
            pd.DataFrame([(a, b, at(d)) for a, b, d in moves], columns=["source", "destination", "date"]),
        )
    )


def reachable(moves, root):
    arrival = {root: -1}
    for _ in moves:
        for source, to, day in moves:
            if arrival.get(source, 99) <= day < arrival.get(to, 99):
                arrival[to] = day
    return set(arrival) - {root}


@settings(max_examples=100)
@given(
    st.lists(st.tuples(*[st.sampled_from("ABCDEFG")] * 2, st.integers(0, 6)), min_size=1, max_size=16),
    st.sampled_from([2, 2**15]),
)
def test_chains_and_degrees_are_those_of_brute_force(moves, bits):
    frame = pd.DataFrame([(a, b, at(day)) for a, b, day in moves], columns=["source", "destination", "date"])
    usual, chains.MOST_BITS = chains.MOST_BITS, bits
    found = chains.network_summary(frame, at(5).date(), 4).set_index("holding")
    chains.MOST_BITS = usual
    kept = [(a, b, day) for a, b, day in moves if 1 <= day <= 5 and a != b]
    for holding, row in found.iterrows():
        assert row.tolist() == [
            len({a for a, b, _ in kept if b == holding}),
            len({b for a, b, _ in kept if a == holding}),
            sum(holding in reachable(kept, other) for other in found.index),
            len(reachable(kept, holding)),
        ]


VISITS = st.dictionaries(
    st.tuples(st.sampled_from("VW"), st.integers(0, 60)), st.sampled_from(FARMS), max_size=25
)


@settings(max_examples=100)
@given(VISITS, st.dictionaries(st.sampled_from(FARMS), st.integers(40, 60)))
def test_dangerous_contacts_meet_the_papers_three_conditions(visited, outbreaks):
    visits = [(vehicle, site, day) for (vehicle, day), site in visited.items()]
    linked = {
        (source, vehicle, receiver, second): receiver in outbreaks and 0 <= outbreaks[receiver] - second <= 21
        for (vehicle, source, first), (same, receiver, second) in permutations(visits, 2)
        if vehicle == same and source != receiver and 0 < second - first <= 21
        if source in outbreaks and 0 <= outbreaks[source] - first <= 21
    }
    found = case_contacts(country(visits, outbreaks.items()), at(65).date(), 21).query(
        "direction == 'forward'"
    )
    assert len(found) == len(linked)
    assert {
        (r.farm_id, r.vehicle_id, r.contact_id, (r.contact_time - START).days): r.is_dangerous
        for r in found.itertuples()
    } == linked


@given(VISITS.filter(lambda visited: "A" in visited.values()))
def test_a_farms_contacts_are_the_visits_after_its_first_and_before_its_last(visited):
    visits = [(vehicle, site, day) for (vehicle, day), site in visited.items()]
    expected = {
        ("forward" if other > own else "backward", vehicle, site, other)
        for (vehicle, home, own), (same, site, other) in permutations(visits, 2)
        if home == "A" and site != "A" and vehicle == same
    }
    found = farm_contacts(country(visits), "A", END, 90)
    assert {
        (r.direction, r.vehicle_id, r.contact_id, (r.contact_time - START).days) for r in found.itertuples()
    } == expected


def test_pings_are_one_visit_and_unknown_sites_are_stops():
    visits = [("V", "A", 1), ("V", "A", 1.01), ("V", "wash", 1.1), ("V", "B", 1.25), ("V", "B", 1.26)]
    found = farm_contacts(country(visits, moves=[("C", "A", 0)]), "A", END, 90)
    assert found[
        ["direction", "contact_id", "purpose", "hours_between", "stops_between"]
    ].values.tolist() == [
        ["backward", "C", "animal move", 0, 0],
        ["forward", "wash", "egg", 2.2, 0],
        ["forward", "B", "egg", 5.8, 1],
    ]


def test_a_gap_runs_from_the_last_ping_to_the_first():
    hours = {"B": [1, 2, 3], "A": range(6, 17), "C": [16.5, 18]}
    visits = [("V", site, hour / 24) for site, own in hours.items() for hour in own]
    assert farm_contacts(country(visits), "A", END, 90)["hours_between"].tolist() == [3, 0.5]


def test_visits_at_one_time_are_forward_however_the_ids_sort():
    for case, *others, before, after in permutations([*FARMS[:3], "mill", "wash"]):
        visits = [("V", before, 0), ("V", after, 2), *(("V", site, 1) for site in (case, *others))]
        if before < after and others == sorted(others):
            found = farm_contacts(country(visits), case, END, 90).set_index("contact_id")
            forward = dict.fromkeys([*others, after], "forward")
            assert found["direction"].to_dict() == {before: "backward"} | forward
            assert found["stops_between"].tolist() == [0] * 4


def test_a_busy_mill_gives_a_link_for_each_visit_not_each_pair():
    visits = [
        ("V", site, n / 1000 + step) for n in range(50_000) for site, step in (("mill", 0), ("B", 0.0005))
    ]
    assert len(farm_contacts(country(visits), "mill", END, 90)) == 2 * 50_000 - 1


def test_the_window_counts_from_the_specimen_else_the_suspicion():
    dates = {"date_specimen": [at(1), None, None], "date_suspected": [at(0), at(2), None]}
    cases = pd.DataFrame({"farm_id": FARMS[:3], "date_confirmed": at(9)} | dates)
    found = Country.of(Records(pd.DataFrame({"farm_id": FARMS}), cases)).cases
    assert (found["confirmed"] - found["outbreak"]).tolist() == [8, 7, 0]


def test_attack_rates_are_by_vehicle():
    visits = [("V", site, day) for day, site in enumerate("ABCD")] + [("W", "A", 0), ("W", "E", 1)]
    rates = attack_rates(country(visits, [("A", 5), ("D", 9)]), END, 21).set_index("purpose")
    assert rates.loc["egg"].round(2).tolist() == [2, 4, 1, 1, 0.25, 0.33, 0.33, 0.33]
