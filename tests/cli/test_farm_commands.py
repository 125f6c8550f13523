import json
from pathlib import Path

import pandas as pd
import pytest

from models.errors import TocsinError
from models.farm.simulation import World, simulate
from tests.farms import cases_known_by
from tests.support import command, table_of

FILES = {
    "farms": "farm_id,lat,lon,kind\nA,36,127,duck\nB,36.01,127,duck\nC,37,128,duck\n"
    "D,,,duck\nM,36,127.1,mill\n",
    "cases": "farm_id,date_confirmed\nA,2024-01-10\n",
    "moves": "source,destination,date\nA,B,2024-01-05\nB,C,2024-01-06\nD,A,2024-01-07\n",
    "visits": "vehicle_id,facility_id,time,purpose\nV1,M,2024-01-08 06:00,feed\nV1,A,2024-01-08 08:00,feed\n"
    "V1,C,2024-01-08 13:00,feed\n",
}
RISK = ["farm-risk", "--farms", "farms.csv", "--cases", "cases.csv", "--as-of", "2024-01-10"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(f"{name}.csv").write_text(text)


def test_chains_respect_the_order_of_time():
    assert command("trace", "moves.csv", "--end", "2024-01-31", "--days", 30).stdout.splitlines() == [
        "holding,in_degree,out_degree,ingoing_chain,outgoing_chain",
        *("A,1,1,1,2", "B,1,1,1,1", "D,0,1,0,1", "C,1,0,2,0"),
    ]


def test_one_farms_contacts():
    found = table_of(
        command("trace", "--farm", "A", "moves.csv", "--visits", "visits.csv", "--farms", "farms.csv")
    )
    assert found[["direction", "contact_id", "contact_is_farm"]].to_numpy().tolist() == [
        ["backward", "D", True],
        ["backward", "M", False],
        ["forward", "B", True],
        ["forward", "C", True],
    ]


def test_every_unconfirmed_farm_is_ranked_each_week():
    Path("culls.csv").write_text("farm_id,date\nB,2024-01-12\n")
    risks = table_of(command(*RISK, "--visits", "visits.csv", "--culls", "culls.csv", "--weeks", 2))
    assert list(risks) == ["as_of", "farm_id", "risk", "reason"]
    for _, week in risks.groupby("as_of"):
        assert sorted(week["farm_id"]) == ["B", "C", "D"]
        assert week["risk"].is_monotonic_decreasing
    assert risks.iloc[-1].tolist()[:3] == ["2024-01-17", "B", 0]


def test_files_that_are_only_a_header_mean_a_quiet_week():
    empty = FILES | {"stocking": "farm_id,start,end", "culls": "farm_id,date"}
    options = []
    for name in empty.keys() - {"farms"}:
        Path(f"{name}.csv").write_text(empty[name].splitlines()[0] + "\n")
        options += [f"--{name}", f"{name}.csv"]
    assert sorted(table_of(command(*RISK, *options))["farm_id"]) == ["A", "B", "C", "D"]
    assert table_of(command("trace", "moves.csv", "--end", "2024-01-31")).empty


def test_geojson():
    command(*RISK, "--out", "risks.geojson")
    features = json.loads(Path("risks.geojson").read_text())["features"]
    places = {each["properties"]["farm_id"]: each["geometry"] for each in features}
    assert (places["B"], places["D"]) == ({"type": "Point", "coordinates": [127, 36.01]}, None)


def test_it_says_what_it_left_out_and_does_not_know(monkeypatch):
    from pipelines.sources.farms.files import log

    said = []
    monkeypatch.setattr(log, "warning", lambda message, *values: said.append(message % values))
    Path("cases.csv").write_text(FILES["cases"] + "Z,2024-01-09\nB,4026-01-09\n")
    command(*RISK)
    assert "left out 1 of 3 rows.\n  Line 4: '4026-01-09'" in said[0]
    assert said[1] == "cases.csv has ids that farms.csv lacks (1): Z"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*RISK, "--visits", "masked.csv"], "3 of 3 rows are bad.*masked"),
        ([*RISK, "--timezone", "Seoul"], "not a time zone"),
        ([*RISK, "--column", "farm"], "OURS=THEIRS"),
        ([*RISK, "--column", "frm=id"], "Choose from"),
        ([*RISK, "--model", "magic"], "no farm model"),
        ([*RISK, "--out", "cases.csv"], "Name another file"),
        (["trace"], "Name a file of moves"),
        (["trace", "--farm", "A"], "--visits"),
        (["trace", "--farm", "Z", "moves.csv"], "No record names 'Z'"),
    ],
)
def test_refusals(arguments, message):
    Path("masked.csv").write_text(FILES["visits"].replace("V1", "V**"))
    with pytest.raises(TocsinError, match=message):
        command(*arguments)


def test_cutting_the_files_at_a_date_leaves_its_risks_identical():
    records = simulate(World(farms=300, vehicles=40, days=35))
    records.farms.to_csv("farms.csv", index=False)

    def risks(before, *options):
        cases_known_by(records.cases, before - pd.Timedelta(days=1)).to_csv("cases.csv", index=False)
        records.visits[records.visits["time"] < before].to_csv("visits.csv", index=False)
        lines = command(*RISK[:5], "--visits", "visits.csv", *options).stdout.splitlines()
        return [line for line in lines if line.startswith("2026-01-20")]

    cut = risks(pd.Timestamp("2026-01-21"), "--as-of", "2026-01-20")
    assert len(cut) > 200
    assert cut == risks(pd.Timestamp("2027"), "--as-of", "2026-01-13", "--weeks", 2)
