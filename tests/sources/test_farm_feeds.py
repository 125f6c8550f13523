"""Farm records on their way into the warehouse."""

import sqlite3

import pytest

from models.errors import TocsinError
from pipelines.collect import collect
from pipelines.products.farms.inputs import read_inputs
from pipelines.sources.farms import feed
from tests.farms import CASES, FARMS, VISITS, add
from tests.loopback import Loopback
from tests.support import at, export, load

MIXED = "farm_id,date_confirmed,disease\nA,2026-01-05,HPAI\nB,2026-01-06,ASF\n"


def test_a_query_goes_back_over_its_overlap_for_late_records(make_home, tmp_path, monkeypatch):
    monkeypatch.setattr(feed, "ROWS_A_FILE", 2)
    operator = sqlite3.connect(tmp_path / "operator.db", isolation_level=None)
    operator.execute("CREATE TABLE calls (vehicle_id, facility_id, time, driver)")

    def call(*days):
        rows = [(f"2026-01-{day} 09:00:00",) for day in days]
        operator.executemany("INSERT INTO calls VALUES ('V1', 'A', ?, 'Kim Minsu')", rows)

    home = make_home(
        f"[feeds.visits]\ndatabase = 'sqlite:///{tmp_path}/operator.db'\n"
        "query = 'SELECT * FROM calls WHERE time >= :since'"
    )
    call(10, 11, 20)
    collect(home, "visits", "first", live=True)
    call(12, 18)
    collect(home, "visits", "second", live=True)
    operator.close()
    visits = export(home, "visits")
    assert visits["time"].dt.day.tolist() == [10, 11, 20, 18]
    assert (visits["known_at"].dt.date == visits["time"].dt.date).tolist() == [True, True, True, False]
    assert "driver" not in visits
    assert b"Kim Minsu" in home.archive.get(export(home, "loads")["sha256"][0])


def test_a_url_is_asked_for_what_followed(make_home):
    with Loopback() as server:
        server.script("/cases", CASES + "A,2026-01-10,,\n", CASES + "A,2026-01-10,2026-01-12,\n")
        home = make_home(
            f"[feeds.farm-cases]\nurl = '{server.url}/cases?from={{since}}'\ntoken = 'key1'\noverlap_days = 5"
        )
        for run in "first", "second":
            collect(home, "farm-cases", run, live=True)
    assert [request.query["from"] for request in server.requests] == ["2000-01-01", "2026-01-05"]
    assert server.requests[0].headers["Authorization"] == "Bearer key1"
    assert export(home, "loads")["message"][1].startswith("0 new rows, 1 revised")


@pytest.mark.parametrize(
    ("database", "message"),
    [
        ("sqlite:///{}/no folder/hunter2.db", "Cannot connect"),
        ("hunter2", "not a SQLAlchemy URL"),
        ("sqlite:///{}/hunter2.db", "no such table"),
    ],
)
def test_a_failed_query_shows_no_secret(make_home, tmp_path, database, message):
    home = make_home(
        f"[feeds.culls]\ndatabase = '{database.format(tmp_path)}'\nquery = 'SELECT * FROM culls'"
    )
    with pytest.raises(TocsinError, match=message) as raised:
        collect(home, "culls", "run", live=True)
    assert "hunter2" not in f"{raised.value} {home.settings}"


def test_bad_rows_are_known_by_their_lines_alone(home):
    good = "".join(f"V1,A,2026-01-{day} 09:00,egg\n" for day in range(10, 25))
    bad = f"V1,A,Kim Minsu,egg\nV1,A,2090-01-01 09:00,egg\nV1,{'A' * 200},2026-01-09 09:00,egg\n"
    load(home, VISITS + bad + good, "visits")
    assert export(home, "quarantine")[["line", "reason"]].values.tolist() == [
        [2, "The cell in 'time' is not a date"],
        [3, "Its date is in the future"],
        [4, "An id in facility_id has 1 to 100 characters"],
    ]
    with pytest.raises(TocsinError, match="no column") as raised:
        load(home, "Kim Minsu,Hill Farm\nLee Jiho,Dale Farm\n", "farms")
    assert "Kim" not in str(raised.value)


def test_several_diseases_need_a_choice(home, make_home):
    with pytest.raises(TocsinError, match="several diseases: ASF, HPAI"):
        add(home, "farm-cases", MIXED)
    chosen = make_home("[farms]\ndisease = 'hpai'", "chosen")
    add(chosen, "farms", FARMS)
    add(chosen, "farm-cases", MIXED)
    assert read_inputs(chosen, at("2026-01-10")).epidemic.country.records.cases["farm_id"].tolist() == ["A"]
