import json

import pandas as pd
import pytest

from tests.support import QUICK_SETTINGS, exported, tocsin, wave


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["init"], "already a home"),
        (["init", "--profile", "mars"], "no profile 'mars'"),
        (["import", "flu", "x.csv"], "no source 'flu'"),
        (["import", "ili", "missing.csv"], "Cannot read missing.csv"),
        (["import", "ili", "x.csv", "--known-at", "yesterday"], "--known-at must be a date"),
        (["retract", "7"], "no load 7"),
        (["run", "--as-of", "2999-01-01"], "in the future"),
        (["run", "--only", "flu"], "no DAG 'flu'"),
        (["train", "flu"], "no model 'flu'"),
        (["export", "flu"], "no view 'flu'"),
        (["export", "forecasts", "--out", "x.docx"], "must end in"),
        (["status", "--home", "nowhere"], "not a Tocsin home"),
    ],
)
def test_a_mistake_gets_one_clear_line(home, arguments, cause):
    lines = tocsin(home.path, *arguments, succeeds=False).stderr.splitlines()
    assert len(lines) == 1
    assert cause in lines[0]


def test_exports_keep_a_users_text_as_text(home, tmp_path):
    wave(weeks=3).assign(location="=1+1").to_csv(tmp_path / "flu.csv", index=False)
    tocsin(home.path, "import", "ili", tmp_path / "flu.csv")
    assert set(exported(home.path, "ili")["location"]) == {"'=1+1"}
    tocsin(home.path, "export", "ili", "--out", tmp_path / "ili.parquet")
    tocsin(home.path, "export", "ili", "--out", tmp_path / "ili.jsonl")
    assert set(pd.read_parquet(tmp_path / "ili.parquet")["location"]) == {"=1+1"}
    assert set(pd.read_json(tmp_path / "ili.jsonl", lines=True)["location"]) == {"=1+1"}
    tocsin(home.path, "export", "ili", "--out", tmp_path / "ili.xlsx")
    assert set(pd.read_excel(tmp_path / "ili.xlsx")["location"]) == {"=1+1"}


def test_the_dag_outlives_a_bad_optional_source_and_fails_on_a_stale_required_one(tmp_path):
    home = tmp_path / "a home"
    tocsin(home, "init")
    (home / "tocsin.toml").write_text(QUICK_SETTINGS)
    wave().to_csv(home / "inbox/ili/flu.csv", index=False)
    (home / "inbox/trends/monthly.csv").write_text("Month,flu: (Canada)\n2024-01,5\n2024-02,6\n2024-03,7\n")

    assert "monthly" in tocsin(home, "run", "--as-of", "2025-03-21").stderr
    assert "Loading trends failed" in exported(home, "forecasts")["notes"][0]

    assert "stale at 2025-03-28" in tocsin(home, "run", "--as-of", "2025-03-28", succeeds=False).stderr
    status = json.loads(tocsin(home, "status", "--json").stdout)
    assert [run["state"] for run in status["runs"] if run["dag"] == "influenza_forecast"] == [
        "failed",
        "success",
    ]
    assert {run["state"] for run in status["runs"] if run["dag"] == "outbreak_events"} == {"success"}
    assert [champion["model"] for champion in status["champions"]] == ["forecast"]
    assert "stale" in status["published"][0]["stale"]
