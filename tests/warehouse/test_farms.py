"""Farm records and their editions, on both databases."""

import datetime as dt

import pandas as pd
import pytest

from pipelines import clock
from pipelines.launch.watcher import unpublished_cases
from pipelines.products.farms.inputs import read_inputs
from pipelines.warehouse import tables
from pipelines.warehouse.loads import retract
from tests.farms import CASES, FARMS, SETTINGS, VISITS, add, run, view
from tests.support import at, export

ROUND = VISITS + "V1,A,2026-01-08 09:00,egg\nV1,D,2026-01-08 11:00,egg\n"


@pytest.fixture
def home(make_home, warehouse_url):
    home = make_home(f"{SETTINGS}[storage]\nwarehouse = '{warehouse_url}'")
    add(home, "farms", FARMS)
    return home


def known(home, source, as_of):
    with home.warehouse.reading() as connection:
        return tables.read_current(connection, source, at(as_of).cutoff)


def withdraw(home, load):
    with home.warehouse.writing() as connection:
        retract(connection, load)


def test_repeats_are_one_record_which_outlives_the_retraction_of_its_first_load(home):
    first = add(home, "visits", ROUND + "V1,D,2026-01-08 11:00,egg\nV9,B,2026-01-09 08:00,feed\n")
    add(home, "visits", ROUND + "V2,C,2026-01-07 10:00,feed\n", "2026-01-12")
    assert export(home, "loads")["message"].iloc[-1].startswith("1 new rows, 0 revised, 2 repeated")
    counts = [len(known(home, "visits", f"2026-01-{day:02}")) for day in (7, 8, 11, 12)]
    assert counts == [0, 2, 3, 4]
    withdraw(home, first)
    assert known(home, "visits", "2026-01-11").empty
    assert sorted(known(home, "visits", "2026-01-12")["facility_id"]) == ["A", "C", "D"]


def test_a_farm_is_revised_in_the_order_of_knowing_and_not_of_loading(home):
    add(home, "farms", "farm_id,lat,lon\nA,36,127\n", "2026-01-20")
    add(home, "farms", "farm_id,lat,lon,species\nA,37,127,duck\n", "2026-01-10")
    found = [known(home, "farms", f"2026-01-{day}").set_index("farm_id") for day in ("05", "15", "25")]
    assert [rows.loc["A", "lat"] for rows in found] == [36, 37, 36]
    assert [len(rows) for rows in found] == [4] * 3


def test_a_suspicion_is_confirmed_or_cleared(home):
    add(
        home,
        "farm-cases",
        CASES + "A,2026-01-05,2026-01-08,\nB,2026-01-06,,\nC,2026-01-06,,\nD,2026-01-06,,\n",
    )
    add(home, "farm-cases", CASES + "B,2026-01-06,,negative\nC,,2026-01-09,\n", "2026-01-10")

    def confirmed(as_of):
        cases = read_inputs(home, at(as_of)).epidemic.country.records.cases
        return sorted(zip(cases["farm_id"], cases["date_confirmed"].notna(), strict=True))

    assert confirmed("2026-01-05") == [("A", False)]
    assert confirmed("2026-01-09") == [("A", True), ("B", False), ("C", False), ("D", False)]
    assert confirmed("2026-01-10") == [("A", True), ("C", True), ("D", False)]


def test_a_suspicion_sent_again_undoes_no_confirmation_but_a_negative_does(home):
    add(home, "farm-cases", CASES + "A,2026-01-07,2026-01-08,\nB,2026-01-07,2026-01-08,\n")
    add(home, "farm-cases", CASES + "A,2026-01-07,,\nB,2026-01-07,,negative\n", "2026-01-10")
    cases = read_inputs(home, at("2026-01-10")).epidemic.country.records.cases
    assert cases[["farm_id", "date_confirmed"]].values.tolist() == [["A", pd.Timestamp("2026-01-08")]]


def test_a_cancelled_cull_or_a_delivery_puts_a_farm_back_on_the_list(home):
    add(home, "culls", "farm_id,date,status\nB,2026-01-09,\nD,2026-01-02,\n")
    add(home, "culls", "farm_id,date,status\nB,2026-01-09,cancelled\n", "2026-01-10")
    add(home, "stocking", "farm_id,start,end\nC,2025-11-01,2025-12-20\n")
    add(home, "moves", "source,destination,date\nA,C,2025-12-01\nA,C,2026-01-10\nA,D,2026-01-10\n")

    def statuses(as_of):
        inputs = read_inputs(home, at(as_of))
        return inputs.epidemic.country.statuses(inputs.day, 180).tolist()

    assert statuses("2026-01-09") == ["stocked", "culled", "empty", "culled"]
    assert statuses("2026-01-10") == ["stocked"] * 4


def test_from_a_quiet_week_through_a_first_case_a_late_record_and_a_retraction(home, monkeypatch):
    add(home, "farm-cases", CASES)
    quiet = run(home, "2026-01-06")
    assert quiet["rank"].tolist() == [1, 2, 3, 4]
    assert "no vehicle visits" in quiet["notes"][0]

    add(home, "visits", ROUND)
    case = add(home, "farm-cases", CASES + "A,2026-01-09,2026-01-10,\n", "2026-01-10")
    assert unpublished_cases(home) == {case}
    first = run(home, "2026-01-10")
    assert not unpublished_cases(home)
    assert "egg vehicle V1" in first.set_index("farm_id")["reason"]["D"]
    assert set(first["method"]) == {"hazard"}
    assert "No contest" in first["notes"][0]
    assert view(home, "farm_cases", "2026-01-10")[["farm_id", "latitude"]].values.tolist() == [["A", 36]]
    assert view(home, "farm_contacts", "2026-01-10")["contact_id"].tolist() == ["D"]
    assert view(home, "attack_rates", "2026-01-10")["purpose"].tolist() == ["all", "egg"]

    add(home, "visits", VISITS + "V1,C,2026-01-08 10:00,egg\n", "2026-01-11")
    assert "V1" in run(home, "2026-01-11").set_index("farm_id")["reason"]["C"]
    pd.testing.assert_frame_equal(run(home, "2026-01-10"), first.assign(is_current=0))

    withdraw(home, case)
    assert unpublished_cases(home) == {case}
    later = clock.now() + dt.timedelta(days=15)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert len(run(home, "2026-01-11")) == 4
    with home.warehouse.reading() as connection:
        assert connection.exec_driver_sql("SELECT COUNT(*) FROM farm_risk_rows").scalar() == 4
