import os
import subprocess
import sys

import pandas as pd
import pytest

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.products.forecast.trials import train_on_request
from pipelines.registry import Registry
from pipelines.warehouse.loads import retract
from tests.support import QUICK_SETTINGS, at, champion, export, load, revised, run, wave


def test_a_forecast_leads_back_to_its_run_model_and_archived_inputs(home):
    load(home, wave(), known_at="2025-03-20")
    row = run(home).iloc[0]
    assert (row["run_id"], row["model_version"], champion(home)) == ("run 2025-03-21", 1, 1)
    assert row["reference_date"] == pd.Timestamp("2025-03-22")
    used = export(home, "edition_loads").query("edition_id == @row.edition_id")
    sha256 = export(home, "loads").set_index("id").loc[used["load_id"].item(), "sha256"]
    assert home.archive.get(sha256) == wave().to_csv(index=False).encode()


def test_what_became_known_later_changes_nothing_even_in_a_new_home(make_home):
    early, late = make_home(name="early"), make_home(name="late")
    for home in (early, late):
        load(home, wave(), known_at="2025-03-20")
    before = run(early)
    for home in (early, late):
        load(home, revised(wave()), known_at="2025-03-22")
        load(home, wave("2025-04-19"), known_at="2025-04-24")
        pd.testing.assert_frame_equal(run(home), before)
    assert len(Registry(early).client.search_model_versions()) == 1


def test_retracting_a_wrong_load_brings_back_the_right_result_and_champion(home):
    load(home, wave(), known_at="2025-03-20")
    right = run(home)
    wrong = load(home, revised(wave()), known_at="2025-03-21")
    assert not run(home)["value"].equals(right["value"])
    assert champion(home) == 2
    with home.warehouse.writing() as connection:
        retract(connection, wrong)
    pd.testing.assert_frame_equal(run(home), right)
    assert champion(home) == 1


def test_an_older_week_is_published_but_not_promoted(home):
    load(home, wave())
    run(home)
    assert set(run(home, "2025-03-14")["is_current"]) == {0}
    assert champion(home) == 1


def test_stale_illness_data_leaves_the_last_result_marked(home):
    load(home, wave())
    run(home)
    with pytest.raises(TocsinError, match="ends on 2025-03-15"):
        run(home, "2025-03-28")
    forecasts = export(home, "forecasts")
    assert set(forecasts["as_of"]) == {pd.Timestamp("2025-03-21")}
    assert forecasts["stale"].str.contains("stale at 2025-03-28").all()


def test_stale_places_and_covariates_are_left_out_and_named(home):
    load(home, pd.concat([wave().assign(location="A"), wave("2025-03-08").assign(location="B")]))
    days = pd.DataFrame({"date": pd.date_range("2023-01-01", "2025-03-19"), "humidity": 80.0, "cloud": 50.0})
    days.loc[days["date"] > "2024-12-31", "cloud"] = None
    load(home, days, "weather")
    load(home, "Week,flu: (Lima)\n2025-03-02,5\n2025-03-09,6\n", "trends")
    load(home, "Week,cough: (Peru)\n2025-03-02,5\n2025-03-09,6\n", "trends")
    forecasts = run(home)
    assert set(forecasts["location"]) == {"A"}
    for words in (
        "B (ends 2025-03-08)",
        "Dropped stale weather: cloud (ends 2024-12-31)",
        "Used weather: humidity",
        "Used trends: cough.",
        "Unused trends, too old or for other places: flu",
    ):
        assert words in forecasts["notes"][0]


def test_week_53_and_other_weekdays_are_joined_by_date(home):
    load(home, wave("2021-01-03"))
    ends = run(home, "2021-01-08")["target_end_date"].dropna().unique()
    assert list(ends) == list(pd.date_range("2021-01-10", periods=4, freq="7D"))


@pytest.mark.parametrize("weeks", [1, 8])
def test_a_short_history_still_gets_a_forecast_from_the_baseline(home, weeks):
    load(home, wave(weeks=weeks))
    assert set(run(home)["method"]) == {"persistence"}


def test_changed_settings_make_a_new_edition(home):
    load(home, wave())
    run(home)
    home.settings_file.write_text(QUICK_SETTINGS + "horizons = [1]")
    assert set(run(Home(home.path))["horizon"].dropna()) == {1}


def test_a_trial_faces_the_champion_and_publishes_nothing(home):
    load(home, wave())
    published = run(home)
    trial = train_on_request(home, at("2025-03-21"), ["glm"], ["window=52"], promote=False)
    client = Registry(home).client
    children = client.search_runs(
        [client.get_run(trial.run_id).info.experiment_id], f"tags.mlflow.parentRunId = '{trial.run_id}'"
    )
    assert {child.info.run_name for child in children} == {
        "persistence",
        published["method"][0],
        "glm window=52",
    }
    assert champion(home) == 1
    pd.testing.assert_frame_equal(export(home, "forecasts"), published)


def test_a_champion_that_wins_a_trial_keeps_its_version_and_a_better_challenger_takes_the_alias(make_home):
    home = make_home(QUICK_SETTINGS.replace(', "lasso"', ""))
    load(home, wave())
    run(home)
    challenger = train_on_request(home, at("2025-03-21"), ["lasso"], ["window=60"], promote=False)
    assert (challenger.tags["candidate"], champion(home)) == ("lasso window=60", 1)
    train_on_request(home, at("2025-03-21"), ["lasso"], ["window=60"], promote=True)
    assert champion(home) == int(challenger.version)
    defence = train_on_request(home, at("2025-03-21"), ["lasso"], ["lasso_penalty=1"], promote=True)
    assert defence.version != challenger.version
    assert champion(home) == int(challenger.version)


def test_probabilities_and_the_threshold_are_published_beside_the_quantiles(make_home):
    home = make_home(QUICK_SETTINGS + "season_threshold = { all = 12 }")
    load(home, wave())
    rows = run(home).groupby("output_type")
    assert rows.get_group("threshold")[["output_type_id", "value"]].values.tolist() == [["set", 12]]
    assert rows.get_group("probability").groupby("output_type_id").size().to_dict() == {
        "above_threshold": 4,
        "rise": 4,
    }
    assert rows.get_group("pmf")["value"].sum() == pytest.approx(1)


PREDICT = """
import sys, mlflow, pandas as pd
model = mlflow.pyfunc.load_model("models:/forecast@champion")
news = pd.DataFrame({"date": ["2025-03-22"], "value": [19.0]})
pd.concat([model.predict(pd.DataFrame()), model.predict(news)]).to_csv(sys.argv[1])
"""


def test_the_champion_is_data_and_predicts_in_a_new_process_with_no_home(home, tmp_path):
    load(home, wave())
    published = run(home)
    suffixes = {path.suffix for path in (home.path / "mlflow_artifacts").rglob("*")}
    assert not suffixes & {".py", ".pkl", ".pickle"}

    home.settings_file.unlink()
    environment = os.environ | {"MLFLOW_TRACKING_URI": home.mlflow_url, "TOCSIN_HOME": str(tmp_path / "none")}
    subprocess.run([sys.executable, "-c", PREDICT, "out.csv"], env=environment, cwd=tmp_path, check=True)
    same_week, next_week = (week for _, week in pd.read_csv(tmp_path / "out.csv").groupby("reference_date"))
    assert sorted(same_week["value"]) == pytest.approx(sorted(published["value"]))
    assert set(next_week["reference_date"]) == {"2025-03-29"}
