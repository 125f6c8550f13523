import json

import mlflow
import pandas as pd
import pytest
import shapely

from models.errors import TocsinError
from pipelines.products.maps import weekly
from pipelines.products.maps.reviewing import open_reviews
from pipelines.registry import Registry
from pipelines.sources.rasters import read_map
from pipelines.warehouse.loads import retract
from tests.maps import GRID, SETTINGS, answer, reports, run, view, write_covariates
from tests.support import at, command, exported, load, tocsin


@pytest.fixture
def home(make_home):
    home = make_home(SETTINGS)
    write_covariates(home.path / "covariates")
    load(home, reports("a", 60), "occurrences", "2025-03-01")
    return home


def test_reviews_train_a_scorer_that_answers_what_the_rule_would_not(home):
    run(home, "2025-03-07")
    good, bad = reports("g", 40, feed="ministry"), reports("b", 41, (17, 21), feed="rumours")
    load(home, pd.concat([good, bad]), "occurrences", "2025-03-10")
    answer(home, good["id"], "valid", "2025-03-11")
    answer(home, bad["id"][:40], "invalid", "2025-03-11")
    found = run(home, "2025-03-14")
    assert found.loc["b40", "status"] == "rejected"
    assert found.loc["b40", "scored_by"] in ("cascade", "challenger")
    assert found.loc["a0", ["scored_by", "score"]].tolist() == ["rule", 0.8]
    assert "Default rule" not in view(home, "risk_map_files", "2025-03-14")["message"][0]

    scorer = mlflow.pyfunc.load_model("models:/validation-dengue@champion")
    assert scorer.predict(found.loc[["b40"], ["feed", "suitability", "distance_km"]])["score"].item() < 0.2
    niche = mlflow.pyfunc.load_model("models:/niche-dengue@champion")
    east, west = niche.predict(pd.DataFrame({"longitude": [30, 18], "latitude": -17}))["suitability"]
    assert east > 0.5 > west

    options = ["--model", "cascade-knn", "--model", "grid", "--as-of", "2025-03-14", "--home", home.path]
    trial = command("train", "validation", *options)
    assert "validation-dengue version 2" in trial.stdout
    client = Registry(home).client
    *children, parent = client.search_runs([client.get_experiment_by_name("validation grid").experiment_id])
    assert len(children) == 25
    assert [file.path for file in client.list_artifacts(parent.info.run_id)] == ["heat_maps.png"]


def test_a_report_known_before_a_map_never_takes_its_features_from_it(home):
    run(home, "2025-03-07")
    load(home, reports("early", 1), "occurrences", "2025-03-05")
    load(home, reports("late", 1), "occurrences", "2025-03-08")
    suitability = run(home, "2025-03-14")["suitability"]
    assert suitability.dropna().index.tolist() == ["late0"]


def test_reviews_of_doubtful_reports_alone_leave_the_rule_in_place(home):
    run(home, "2025-03-07")
    doubtful = reports("w", 60, (16, 21))
    load(home, pd.concat([doubtful, reports("g", 60)]), "occurrences", "2025-03-10")
    run(home, "2025-03-14")
    top = view(home, "review_queue", "2025-03-14").sort_values("position").head(15)
    assert top["why"].tolist() == (["unscored"] * 4 + ["audit"]) * 3
    said = doubtful["longitude"].gt(19).map({True: "valid", False: "invalid"})
    answer(home, doubtful["id"], said, "2025-03-15")
    assert set(run(home, "2025-03-21")["scored_by"].dropna()) == {"rule", "reviewers"}


def test_a_report_off_the_map_waits_if_it_is_outside_the_extent(home):
    run(home, "2025-03-07")
    off_the_map = reports("x", 2).assign(longitude=[10.75, 31.13], latitude=[59.95, -8.83])
    load(home, off_the_map, "occurrences", "2025-03-10")
    assert run(home, "2025-03-14").loc[["x0", "x1"], "status"].tolist() == ["waiting", "accepted"]


def test_features_do_not_outlive_a_retracted_load_of_their_disease(make_home):
    home = make_home(SETTINGS)
    write_covariates(home.path / "covariates")
    other = load(home, reports("c", 2, disease="cholera"), "occurrences", "2025-03-01")
    wrong = load(home, reports("w", 60, (16, 20)), "occurrences", "2025-03-01")
    run(home, "2025-03-07")
    right = reports("g", 5)
    load(home, right, "occurrences", "2025-03-10")
    for retracted, status in (other, "waiting"), (wrong, "accepted"):
        with home.warehouse.writing() as connection:
            retract(connection, retracted)
        assert set(run(home, "2025-03-14").loc[right["id"], "status"]) == {status}


def test_a_backfill_gives_features_to_reports_that_a_later_run_saw_first(home):
    load(home, reports("w", 1, (17, 19)), "occurrences", "2025-03-10")
    run(home, "2025-03-21")
    run(home, "2025-03-07")
    assert run(home, "2025-03-14").loc["w0", "status"] == "waiting"


def test_a_moved_report_is_scored_and_reviewed_afresh(home):
    answer(home, ["a0"], "valid", "2025-03-02")
    run(home, "2025-03-07")
    load(home, reports("a", 1, (17, 19)), "occurrences", "2025-03-10")
    assert run(home, "2025-03-14").loc["a0", "status"] == "waiting"
    assert "a0" in set(open_reviews(home, "ann")["report_id"])
    answer(home, ["a0", "a1"], "valid", "2025-03-15")
    assert run(home, "2025-03-21").loc["a0", "scored_by"] == "reviewers"


def test_reviews_decide_which_of_some_repeats_stays(make_home):
    home = make_home("")
    load(home, reports("r", 3).assign(longitude=28.3, latitude=-15.4), "occurrences", "2025-03-01")
    answer(home, ["r0", "r2"], ["invalid", "valid"], "2025-03-02")
    assert run(home, "2025-03-07")["status"].to_dict() == {
        "r0": "rejected",
        "r1": "dropped",
        "r2": "accepted",
    }


def test_the_dag_publishes_a_map_and_keeps_it_when_the_disease_fails(home, tmp_path):
    tocsin(home.path, "run", "--only", "disease_maps", "--as-of", "2025-03-07")
    command("export", "map", "--out", tmp_path / "m.tif", "--home", home.path)
    assert read_map((tmp_path / "m.tif").read_bytes())[0] == GRID

    (home.path / "covariates/broken.tif").write_text("Not a raster")
    failed = tocsin(home.path, "run", "--only", "disease_maps", "--as-of", "2025-03-14", succeeds=False)
    assert "broken.tif is not a readable GeoTIFF" in failed.stderr
    files = exported(home.path, "risk_map_files")
    assert (files["geotiff"].nunique(), files["stale"].notna().tolist()) == (1, [False, True])


def test_with_no_covariates_there_is_an_extent_by_the_units_supplied(make_home):
    home = make_home('[maps]\nborders = "units.geojson"')
    boxes = {"East": shapely.box(27, -23, 33, -15), "West": shapely.box(25, -23, 27, -15)}
    features = [
        {"properties": {"country": "Zimbabwe", "name": name}, "geometry": box.__geo_interface__}
        for name, box in boxes.items()
    ]
    (home.path / "units.geojson").write_text(json.dumps({"features": features}))
    load(home, reports("a", 60), "occurrences", "2025-03-01")
    run(home, "2025-03-07")
    units = view(home, "risk_maps", "2025-03-07").query("country == 'ZWE'")
    assert units[["unit", "extent"]].values.tolist() == [["East", "presence"], ["West", "possible presence"]]
    with pytest.raises(TocsinError, match=r"no map of dengue\. A map needs covariates"):
        command(
            "export", "map", "--disease", "Dengue fever", "--out", home.path / "m.png", "--home", home.path
        )

    (home.path / "units.geojson").write_text("[]")
    with pytest.raises(TocsinError, match="not a GeoJSON FeatureCollection"):
        weekly.publish(home, at("2025-03-14"), {}, "run")


def test_tocsin_map_needs_no_home_and_says_what_it_dropped(tmp_path, save):
    table = reports("a", 60)[["longitude", "latitude"]]
    table.loc[60], table.loc[61] = (0, -30), (None, -17)
    options = ["--covariates", write_covariates(tmp_path / "covariates"), "--out", tmp_path / "m.tif"]
    picture = tmp_path / "m.png"
    done = tocsin(tmp_path / "none", "map", save(table), *options, "--picture", picture, "--set", "members=2")
    assert "Dropped 1, the first on line 62: It is at sea" in done.stderr
    assert "Dropped 1, the first on line 63: Its longitude is unreadable" in done.stderr
    grid, bands = read_map((tmp_path / "m.tif").read_bytes())
    east, west = grid.sample(bands[0], [30, 18], [-17, -17])
    assert east > 0.5 > west
    assert picture.read_bytes().startswith(b"\x89PNG")
    with pytest.raises(TocsinError, match="at least 30 cells"):
        command("map", save(table.head(5)), *options)
