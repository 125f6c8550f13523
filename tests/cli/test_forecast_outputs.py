import json

import pandas as pd
import pytest

from models.errors import TocsinError
from models.forecast import flusight
from pipelines.products.forecast import files
from pipelines.registry import Registry
from tests.support import QUICK_SETTINGS, command, load, run, table_of, wave

BASELINE = ["--model", "persistence", "--set", "error_weeks=4"]
PERIOD = ["--from", "2025-02-01", "--to", "2025-02-08"]
LOCATIONS = pd.DataFrame(
    {
        "abbreviation": ["US", "AL", "AK", "AZ", "AR"],
        "location": ["US", "01", "02", "04", "05"],
        "location_name": ["US", "Alabama", "Alaska", "Arizona", "Arkansas"],
    }
)


def counts(*places, end="2025-03-15"):
    series = wave(end, weeks=60)
    return pd.concat(series.assign(location=place, value=(10 * series["value"]).round()) for place in places)


def test_locations_turn_names_into_codes_and_name_what_is_missing(save):
    series = save(counts("National", "1", "ak", "Arizona", "Atlantis"))
    result = command("forecast", series, "--locations", save(LOCATIONS, "places.csv"), *BASELINE)
    assert set(table_of(result)["location"]) == {"US", "01", "02", "04"}
    assert "left out of the output: Atlantis" in result.stderr
    assert "not in the series: 05" in result.stderr


def test_a_bare_list_of_places_limits_the_output(save):
    places = save(pd.DataFrame({"location": ["North"]}), "places.csv")
    table = table_of(command("forecast", save(counts("North", "South")), "--locations", places, *BASELINE))
    assert set(table["location"]) == {"North"}
    with pytest.raises(TocsinError, match="none of the series' places"):
        command("forecast", save(counts("East")), "--locations", places)


def test_series_of_different_history_files_stay_apart(save):
    history = [save(wave(), "a.csv"), save(wave().assign(value=1), "b.csv")]
    inputs = files.read_inputs(save(wave()), [], None, print, history)
    assert list(inputs.history.groupby(["location", "variable"]).size()) == [130, 130]


@pytest.mark.parametrize(
    ("places", "given", "applied"),
    [
        (["01", "02"], ["US"], {"all"}),
        (["01", "US"], ["US"], {"US"}),
        (["01", "02"], ["US", "MX"], {"US", "MX"}),
        (["01", "02"], ["Texas"], {"Texas"}),
    ],
)
def test_a_country_s_covariate_applies_to_its_places_if_nothing_else_could_be_meant(
    save, places, given, applied
):
    searches = save(counts(*given).rename(columns={"value": "searches"}), "searches.csv")
    inputs = files.read_inputs(save(counts(*places)), [searches], None, print)
    assert set(inputs.covariates["location"]) == applied


def test_probabilities_and_scores_go_to_files_of_their_own(save, tmp_path):
    outputs = ["--probabilities", tmp_path / "chances.csv", "--scores", tmp_path / "scores.csv"]
    result = command("backtest", save(counts("A", "B")), *PERIOD, "--model", "lasso", *BASELINE, *outputs)
    assert set(table_of(result)["output_type"]) == {"quantile"}
    chances = pd.read_csv(tmp_path / "chances.csv")
    assert set(chances["output_type"]) == {"probability", "threshold", "pmf"}
    peaks = chances.query("output_type == 'pmf'").groupby(["reference_date", "location"])["value"].sum()
    assert list(peaks) == pytest.approx([1] * 4)
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert len(scores.groupby(["location", "horizon", "model"])) == len(scores) == 16
    assert set(scores.query("model == 'persistence'")["skill"]) == {0}


def test_backtest_takes_a_home_s_settings_and_logs_to_its_mlflow(save, make_home):
    home = make_home(QUICK_SETTINGS + "horizons = [2]")
    result = command("backtest", save(wave()), *PERIOD, "--model", "lasso", "--home", home.path)
    assert set(table_of(result)["horizon"]) == {2}
    registry = Registry(home)
    runs = registry.client.search_runs([registry.experiment("forecast_backtests")], "params.method = 'lasso'")
    assert runs[0].data.metrics.keys() >= {"wis", "skill", "coverage_95_h2"}
    assert [file.path for file in registry.client.list_artifacts(runs[0].info.run_id)] == ["forecast.png"]


def test_a_missing_home_is_no_error(save, tmp_path):
    result = command("backtest", save(wave()), *PERIOD, *BASELINE, "--home", tmp_path / "absent")
    assert "is not a Tocsin home" in result.stderr
    assert not (tmp_path / "absent").exists()


@pytest.mark.parametrize(
    ("series", "arguments", "message"),
    [
        (counts("01", end="2025-03-16"), [], "not Sundays"),
        (counts("Alabama", "03"), [], "not 03, Alabama"),
        (counts("01"), ["--horizons", "3,4"], "so not 4"),
        (wave().assign(location="US"), [], "not in whole numbers"),
    ],
)
def test_what_the_hub_cannot_take_is_refused_by_name(save, series, arguments, message):
    with pytest.raises(TocsinError, match=message):
        command("forecast", save(series), "--hub", *arguments)


def test_a_home_gives_the_same_file_for_the_hub_unless_it_is_stale(save, make_home):
    home = make_home(QUICK_SETTINGS.replace(', "lasso"', ""))
    with pytest.raises(TocsinError, match="No forecast has been published"):
        command("export", "flusight", "--home", home.path)
    load(home, counts("01", "US"))
    run(home)
    on_file = command(
        "forecast", save(counts("01", "US")), "--hub", "--model", "persistence", "--home", home.path
    )
    assert command("export", "flusight", "--home", home.path).stdout == on_file.stdout
    with pytest.raises(TocsinError):
        run(home, "2025-04-04")
    with pytest.raises(TocsinError, match="not this week's"):
        command("export", "flusight", "--home", home.path)


def test_real_submissions_meet_the_hub_s_configuration(real_data, tmp_path):
    folder = real_data / "forecast/flusight"
    command(
        *("backtest", folder / "vintages.csv.gz", "--from", "2025-01-11", "--to", "2025-01-18", *BASELINE),
        *("--locations", folder / "hub/locations.csv", "--hub", "--out", tmp_path),
    )
    (task,) = (
        task
        for task in json.loads((folder / "hub/tasks.json").read_text())["rounds"][0]["model_tasks"]
        if task["task_ids"]["target"]["optional"] == [flusight.TARGET]
    )
    assert set(task["task_ids"]["location"]["optional"]) == flusight.LOCATIONS
    for day in ("2025-01-11", "2025-01-18"):
        table = pd.read_csv(tmp_path / f"{day}-tocsin-persistence.csv", dtype={"location": str})
        assert set(table) == {*task["task_ids"], "output_type", "output_type_id", "value"}
        assert set(table["reference_date"]) == {day}
        for name, allowed in task["task_ids"].items():
            assert set(table[name]) <= set(allowed["optional"])
        assert table["value"].dtype == "int64"
        for _, rows in table.groupby(["location", "horizon"]):
            assert (
                list(rows["output_type_id"]) == task["output_type"]["quantile"]["output_type_id"]["required"]
            )
            assert rows["value"].is_monotonic_increasing
            assert rows["value"].min() >= 0
