import os
import subprocess
import sys

import pandas as pd
import pytest

from models.errors import TocsinError
from pipelines.products.forecast.inputs import read_inputs
from pipelines.registry import Registry
from tests.support import at, champion, command, load, run, wave

SETTINGS = """
[forecast]
models = ["persistence"]
contest_weeks = 4
error_weeks = 4

[forecast.own_models]
mine = "my_models:LastYear"
"""
MODULE = """
from models.forecast.base import Model, PointModel


class LastYear(PointModel):
    def predict(self, week, location):
        place = week.known.places[location]
        return place.filled[place.steps - 53]


class Failing(PointModel):
    def predict(self, week, location):
        raise RuntimeError("no luck")


class Misshapen(Model):
    def quantiles(self, week):
        return {"all": [1, 2]}


class Unrelated:
    pass
"""
BROKEN = {
    "failing": ("my_models:Failing", "no luck"),
    "misshapen": ("my_models:Misshapen", "has no forecast"),
    "unrelated": ("my_models:Unrelated", "not a subclass"),
    "absent": ("nowhere:Mine", "No module named 'nowhere'"),
    "typo": ("typo:Mine", "SyntaxError"),
    "script": ("script:Mine", "SystemExit"),
}
PREDICT = """
import mlflow, pandas as pd
model = mlflow.pyfunc.load_model("models:/forecast@champion")
model.predict(pd.DataFrame()).to_csv("out.csv")
model.predict(pd.DataFrame({"date": ["2025-03-22"], "value": [19.0]}))
"""


@pytest.fixture
def scientist(make_home, monkeypatch):
    def make(more_settings=""):
        home = make_home(SETTINGS + more_settings)
        for name, text in {"my_models": MODULE, "typo": "def (", "script": "raise SystemExit"}.items():
            (home.path / f"{name}.py").write_text(text)
        load(home, wave())
        return home

    monkeypatch.setattr(sys, "path", list(sys.path))
    yield make
    sys.modules.pop("my_models", None)


def test_an_own_model_wins_is_published_and_outlives_its_module(scientist, tmp_path):
    home = scientist()
    published = run(home)
    assert set(published["method"]) == {"mine"}
    assert not list((home.path / "mlflow_artifacts").rglob("*.py"))

    (home.path / "my_models.py").unlink()
    environment = os.environ | {"MLFLOW_TRACKING_URI": home.mlflow_url}
    done = subprocess.run(
        [sys.executable, "-c", PREDICT], env=environment, cwd=tmp_path, capture_output=True, text=True
    )
    assert sorted(pd.read_csv(tmp_path / "out.csv")["value"]) == pytest.approx(sorted(published["value"]))
    assert "Cannot load my_models:LastYear" in done.stderr


def test_broken_models_are_dropped_with_their_reasons_and_the_week_goes_on(scientist):
    home = scientist("".join(f'{name} = "{address}"\n' for name, (address, _) in BROKEN.items()))
    assert set(run(home)["method"]) == {"mine"}
    registry = Registry(home)
    failed = registry.client.search_runs([registry.experiment("forecast")], "attributes.status = 'FAILED'")
    verdicts = {child.info.run_name: child.data.tags["verdict"] for child in failed}
    assert verdicts.keys() == BROKEN.keys()
    assert all(reason in verdicts[name] for name, (_, reason) in BROKEN.items())


def test_editing_the_module_changes_the_key(scientist):
    home = scientist()
    key = read_inputs(home, at("2025-03-21")).key
    assert read_inputs(home, at("2025-03-21")).key == key
    (home.path / "my_models.py").write_text(MODULE.replace("53", "52"))
    assert read_inputs(home, at("2025-03-21")).key != key


def test_it_joins_a_backtest_and_a_trial_that_leaves_the_champion_alone(scientist, save):
    home = scientist('absent = "nowhere:Mine"')
    period = ["--from", "2025-02-01", "--to", "2025-02-01", "--home", home.path]
    notices = command("backtest", save(wave(weeks=70)), *period).stderr
    assert all(words in notices for words in ("\nensemble ", "\nmine ", "absent is dropped"))

    run(home)
    trial = ["train", "forecast", "--as-of", "2025-03-21", "--home", home.path, "--no-promote"]
    assert "version 2" in command(*trial, "--model", "mine", "--set", "error_weeks=8").stdout
    assert champion(home) == 1
    with pytest.raises(TocsinError, match="bma, absent, mine"):
        command(*trial, "--model", "my_models:LastYear")


@pytest.mark.parametrize("line", ['lasso = "a:B"', 'other = "my_models.py"'])
def test_a_wrong_entry_in_the_settings_is_named(make_home, line):
    with pytest.raises(TocsinError, match=r"forecast\.own_models"):
        make_home(SETTINGS + line)
