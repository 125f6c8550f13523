import lightgbm
import numpy as np
import pandas as pd
import pytest

from models.forecast import MODELS
from pipelines.products.forecast.contest import weekly_methods
from pipelines.products.forecast.inputs import read_inputs
from tests.support import at, command, export, load, run, table_of, wave

SETTINGS = """
[forecast]
models = ["ensemble"]
history = ["older"]
horizons = [0, 1]
contest_weeks = 4
error_weeks = 4
"""
SERIES = pd.concat([wave(weeks=60).assign(location="A"), wave(weeks=50).assign(location="B")])
HISTORY = wave("2019-03-16", weeks=160).rename(columns={"value": "older"})
WEATHER = pd.DataFrame({"date": pd.date_range("2024-01-01", "2025-03-22")}).assign(
    humidity=lambda days: np.round(70 + 20 * np.sin(days.index / 58), 1), as_of=lambda days: days["date"]
)


def release(day):
    """Its newest week is a tenth too low."""
    known = SERIES[SERIES["date"] < day]
    first = known["value"].mask(known["date"] == known["date"].max(), (0.9 * known["value"]).round(2))
    return known.assign(value=first, as_of=day)


RELEASES = pd.concat(map(release, pd.date_range(end="2025-03-22", periods=8, freq="7D")))


@pytest.fixture
def home(make_home):
    home = make_home(SETTINGS)
    load(home, HISTORY.assign(unrelated=1))
    load(home, RELEASES)
    load(home, WEATHER, "weather")
    return home


def test_the_week_equals_the_backtest_and_the_next_redoes_no_fit(home, save, tmp_path, monkeypatch):
    fitted, train = [], lightgbm.train

    def recording(params, data, *arguments, **settings):
        fitted.append((str(params), np.asarray(data.data).tobytes()))
        return train(params, data, *arguments, **settings)

    monkeypatch.setattr(lightgbm, "train", recording)
    run(home, "2025-03-15")
    assert fitted
    published = run(home, "2025-03-22")
    assert len(fitted) == len(set(fitted))

    assert set(published["method"]) == {"ensemble"}
    assert "Used weather: humidity. Used history: older." in published["notes"][0]
    assert set(export(home, "edition_loads")["load_id"]) == set(export(home, "loads")["id"])
    quantiles = command(
        *("backtest", save(RELEASES), "--from", "2025-03-22", "--to", "2025-03-22", "--horizons", "0,1"),
        *("--history", save(HISTORY, "history.csv"), "--covariates", save(WEATHER, "weather.csv")),
        *("--probabilities", tmp_path / "chances.csv"),
    )
    tested = pd.concat([table_of(quantiles), pd.read_csv(tmp_path / "chances.csv")])
    keys = ["location", "output_type", "horizon", "output_type_id"]
    tested = tested.astype({"output_type_id": str}).sort_values(keys)
    np.testing.assert_allclose(published.sort_values(keys)["value"], tested["value"], rtol=1e-12)


def test_revised_history_changes_the_key(home):
    key = read_inputs(home, at("2025-03-22")).key
    load(home, HISTORY.assign(older=HISTORY["older"] + 0.1, unrelated=1), known_at="2025-03-01")
    assert read_inputs(home, at("2025-03-22")).key != key


@pytest.mark.parametrize(
    ("places", "settings", "methods"),
    [
        (10, "", list(MODELS)),
        (11, "", ["persistence", "ensemble"]),
        (11, '[forecast]\nmodels = ["arima"]', ["persistence", "arima"]),
    ],
)
def test_place_by_place_models_are_left_out_for_many_places_unless_named(
    make_home, places, settings, methods
):
    home = make_home(settings)
    load(home, pd.concat(wave(weeks=5).assign(location=f"place {number}") for number in range(places)))
    assert weekly_methods(home, read_inputs(home, at("2025-03-21"))) == methods


def test_the_week_reads_covariates_as_far_back_as_a_backtest_does(make_home, save):
    home = make_home('[forecast]\nmodels = ["ensemble"]\nhorizons = [0]\nwindow = 52\ncontest_weeks = 4')
    random = np.random.default_rng(0)
    dates = pd.date_range(end="2025-03-22", periods=380, freq="7D")
    level = np.exp(3 + 0.05 * random.standard_normal(380).cumsum())
    series = pd.DataFrame({"date": dates, "value": level.round(2)})[:-1]
    searches = pd.DataFrame({"week_ending": dates, "as_of": dates})
    searches["flu"] = (level * random.uniform(0.97, 1.03, 380)).round(2)
    load(home, series)
    load(home, searches, "trends")

    published = run(home, "2025-03-22").query("output_type == 'quantile'")
    tested = command(
        *("backtest", save(series), "--from", "2025-03-22", "--to", "2025-03-22", "--horizons", "0"),
        *("--covariates", save(searches, "searches.csv")),
    )
    assert set(published["method"]) == {"ensemble"}
    np.testing.assert_allclose(sorted(published["value"]), table_of(tested)["value"], rtol=1e-12)
