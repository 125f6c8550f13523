import datetime as dt
import json
import re

import mlflow
import pandas as pd
import pytest

from models.farm.contacts import case_contacts
from models.farm.country import Country
from pipelines.clock import RunTime
from pipelines.launch.scheduler import Scheduler
from pipelines.launch.watcher import Watcher
from pipelines.products.farms.inputs import read_inputs
from pipelines.registry import Registry
from pipelines.web.bulletin.page import bulletin
from pipelines.web.visitors import Visitor
from tests.farms import CASES, FARMS, SETTINGS, VISITS, add, run, view, world
from tests.support import at, command, day, export, table_of, tocsin


@pytest.fixture
def epidemic(make_home):
    home = make_home(SETTINGS + "crs = 'EPSG:5179'")
    for source, rows in ("farms", world().farms), ("farm-cases", world().cases), ("visits", world().visits):
        add(home, source, rows)
    return home


def test_the_contest_then_a_refit_and_what_mlflow_shows(epidemic, tmp_path):
    risks = run(epidemic, "2026-02-05")
    registry = Registry(epidemic)
    champion = registry.champion("farms")
    runs = registry.client.search_runs([registry.experiment("farms")])
    assert {each.info.run_name for each in runs} > {"prior", "hazard", "kernel", "network"}
    assert len(pd.read_csv(registry.client.download_artifacts(champion.run_id, "cut_offs.csv"))) == 101
    for path in (epidemic.path / "mlflow_artifacts").rglob("*"):
        assert path.suffix not in (".json", ".csv") or not re.search(r"F\d{4}", path.read_text())

    given = {"as_of": "2026-02-05", "farms": world().farms, "cases": world().cases, "visits": world().visits}
    predicted = (
        mlflow.pyfunc.load_model(f"models:/farms/{champion.version}")
        .predict(given)
        .set_index("farm_id")["risk"]
    )
    assert predicted[risks["farm_id"]].tolist() == pytest.approx(risks["risk"].tolist())

    refitted = run(epidemic, "2026-02-06", with_contest=False)
    assert refitted[["method", "model_version"]].values.tolist()[0] == [champion.tags["method"], 2]
    assert "refitted" in registry.champion("farms").description
    traced = case_contacts(Country.of(world()), day("2026-02-06"), 21).query("is_confirmed")
    assert view(epidemic, "farm_contacts", "2026-02-06")["is_confirmed"].sum() == len(traced)

    command("export", "farm_risk", "--home", epidemic.path, "--out", tmp_path / "risks.geojson")
    features = json.loads((tmp_path / "risks.geojson").read_text())["features"]
    assert len(features) == len(refitted)
    assert 110 < features[0]["geometry"]["coordinates"][0] < 130


def test_only_reviewers_see_farms_in_the_bulletin(epidemic):
    riskiest = run(epidemic, "2026-02-05").nlargest(1, "risk")["farm_id"].item()

    def farms_seen(visitor):
        page = bulletin(epidemic, dt.date(2026, 2, 5), visitor)
        return re.findall(r"\bF\d{4}\b", re.sub(r"base64,[^\"]+", "", page))

    assert riskiest in farms_seen(Visitor(epidemic, "a-reviewer", "reviewer"))
    assert farms_seen(Visitor(epidemic, "a-viewer", "viewer")) == []
    assert farms_seen(None) == []


def test_trace_reads_the_warehouse(epidemic, save):
    asked = ["trace", "--farm", world().visits["facility_id"].iloc[-1], "--days", 10]
    files = ["--visits", save(world().visits, "visits.csv"), "--farms", save(world().farms, "farms.csv")]
    found = table_of(command(*asked, "--home", epidemic.path))
    assert len(found)
    pd.testing.assert_frame_equal(found, table_of(command(*asked, *files)))


def test_visits_far_from_any_case_are_not_read(home):
    add(home, "farms", FARMS)
    add(home, "farm-cases", CASES + "A,,2026-01-10,\n")
    add(home, "visits", VISITS + "".join(f"V1,A,{year}-01-08 09:00,egg\n" for year in (2024, 2025, 2026)))
    assert len(read_inputs(home, at("2026-01-10")).epidemic.country.records.visits) == 1


def test_contacts_run_through_confirmation_or_else_today(home):
    add(home, "farms", FARMS)
    add(home, "farm-cases", CASES + "A,2026-01-07,2026-01-10,\nB,2025-12-05,,\nD,,2026-01-10,\n")
    calls = [
        "V1,A,2026-01-08 09:00",
        "V1,D,2026-01-08 11:00",
        "V2,B,2026-01-09 09:00",
        "V2,C,2026-01-09 11:00",
    ]
    add(home, "visits", VISITS + "".join(f"{call},egg\n" for call in calls))
    run(home, "2026-01-10")
    found = view(home, "farm_contacts", "2026-01-10").query("direction == 'forward'")
    assert found[["farm_id", "contact_id", "is_dangerous"]].values.tolist() == [["A", "D", 0], ["B", "C", 0]]
    assert view(home, "attack_rates", "2026-01-10").empty


def test_a_live_run_sees_a_case_dated_tomorrow_in_utc(make_home):
    home = make_home("[farms]\ntimezone = 'Asia/Seoul'")
    add(home, "farms", FARMS)
    assert read_inputs(home, RunTime(dt.datetime(2026, 1, 9, 23))).today == day("2026-01-10")
    assert read_inputs(home, at("2026-01-09")).today == day("2026-01-09")


def test_the_watcher_asks_once_for_each_new_case(home, monkeypatch):
    asked, watcher = [], Watcher()
    monkeypatch.setattr(Scheduler, "__init__", lambda *_: None)
    monkeypatch.setattr(Scheduler, "is_busy", lambda *_: False)
    monkeypatch.setattr(Scheduler, "trigger", lambda *_: asked.append(1))
    for rows, runs in ("", 0), ("A,,2026-01-10,\n", 1), ("A,,2026-01-10,\n\n", 1), ("B,,2026-01-11,\n", 2):
        add(home, "farm-cases", CASES + rows)
        watcher.look(home)
        watcher.look(home)
        assert len(asked) == runs


def test_the_dag_publishes_from_the_inbox_and_logs_no_farm(home):
    files = {"farms": FARMS.replace("A,", "Q731,"), "farm-cases": CASES + "Q731,,2026-01-10,\n"}
    for source, text in files.items():
        (home.inbox(source) / "new.csv").write_text(text)
    tocsin(home.path, "run", "--only", "farm_risk", "--as-of", "2026-01-10")
    assert export(home, "farm_risk")["farm_id"].tolist() == ["B", "C", "D"]
    assert not [path for path in home.path.rglob("*.log") if "Q731" in path.read_text()]
