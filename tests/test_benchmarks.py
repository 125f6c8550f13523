import datetime as dt
import pkgutil

import pytest

from benchmarks.__main__ import chosen, outcome
from benchmarks.bench import Bench
from benchmarks.commands import Cost
from benchmarks.steady_world import A_WEEK, SteadyWorld
from benchmarks.targets import Row, holds, read_targets

ROWS = [row for rows in read_targets().values() for row in rows]


def test_every_row_names_a_benchmark_and_has_bounds_that_can_be_judged():
    for row in ROWS:
        assert callable(pkgutil.resolve_name(f"benchmarks.{row.benchmark}"))
        assert not any(holds(float("nan"), bound) for bound in [*row.floor.values(), *row.goal.values()])


def test_a_row_shows_each_bound_as_met_or_not_and_each_peer_by_its_kind():
    floor, goal = {"run.seconds": "≤ 2 min", "auc": ".8 to .9"}, {"run.seconds": "≤ 60 s", "auc": "≥ .8"}
    row = Row("A map", "", "{auc:.2f} in {run}", floor, goal, run="trees {peer}", quoted="Maxent .84")
    assert row.cells({"run": Cost(90, 100, 1), "auc": 0.85, "peer": 0.7}) == [
        "A map",
        "0.85 in 90.0 s, 1.00 GB",
        "*Run:* trees 0.7. *Quoted:* Maxent .84",
        *("≤ 2 min / .8 to .9", "yes"),
        *("≤ 60 s / ≥ .8", "**no** / yes"),
    ]


@pytest.mark.parametrize(("benchmark", "why"), [("farms:chains", "TOCSIN_DATA"), ("year:weeks", "ONLY=year")])
def test_a_row_that_is_not_run_says_what_it_needs(tmp_path, benchmark, why):
    assert why in outcome(Bench(None, tmp_path), benchmark)


def test_only_picks_a_section_or_a_slow_row():
    picked = chosen(read_targets(), frozenset(["maps", "year"]))
    assert picked["maps"] == read_targets()["maps"]
    assert [row.benchmark for row in picked["weekly"]] == ["year:weeks"]


def test_the_steady_world_sends_as_much_in_a_late_week_as_in_an_early_one(tmp_path):
    world = SteadyWorld(tmp_path, dt.date(2026, 1, 6), 21)
    early, late = ({source: text.count("\n") for source, _, text in world.files(week)} for week in (2, 20))
    assert early["news"] == A_WEEK["documents"]
    for source in ("ili", "weather", "trends", "news", "occurrences", "official"):
        assert early[source] == late[source]
