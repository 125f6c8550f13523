import numpy as np
import pandas as pd
import pytest

from models.geography.borders import world
from models.niche import findings
from models.niche.ensemble import Ensemble
from models.niche.grid import POPULATION, Covariates, Grid
from models.niche.options import NicheOptions
from models.niche.samples import Samples, TooFewReports

OPTIONS = NicheOptions(members=6, trees=30)
GRID = Grid(west=68, north=32, cell_width=0.25, cell_height=0.25, rows=96, columns=88)


@pytest.fixture(scope="module")
def covariates():
    lots = np.random.default_rng(0)
    is_land = (world().containing(*GRID.centres(np.arange(96 * 88))) >= 0).reshape(96, 88)
    return Covariates.of(
        GRID, {name: np.where(is_land, lots.random((96, 88)), np.nan) for name in ("rain", "noise")}
    )


def reported(covariates, is_suitable):
    """Only towns report."""
    rows = np.flatnonzero(is_suitable & (covariates.table[POPULATION] > 0))[::2]
    return pd.DataFrame(
        {"longitude": covariates.centres[0][rows], "latitude": covariates.centres[1][rows], "weight": 1.0}
    )


def test_the_map_finds_the_cause_and_not_the_towns(covariates):
    is_wet, has_town = covariates.table["rain"] > 0.7, covariates.table[POPULATION] > 0
    samples = Samples.of(reported(covariates, is_wet), covariates, 30)
    ensemble = Ensemble.model_validate_json(Ensemble.fit(samples, covariates, OPTIONS).model_dump_json())
    found = ensemble.predict_rows(covariates)
    assert found["suitability"][is_wet & has_town].mean() > 0.6
    assert found["suitability"][~is_wet].mean() < 0.05
    assert found["suitability"][is_wet & ~has_town].mean() > 3 * found["suitability"][~is_wet].mean()
    assert found["uncertainty"].between(0, 1).all()
    assert findings.influence(ensemble).index[0] == "rain"
    curve = findings.effect_curves(ensemble, samples, covariates).query("covariate == 'rain'")["suitability"]
    assert curve.iloc[-1] > curve.iloc[0] + 0.5
    assert findings.block_scores(samples, covariates, OPTIONS)["block_auc"] > 0.85
    by_country = findings.by_unit(found, covariates, world().containing(*covariates.centres), world())
    assert by_country.set_index("country")["suitable_share"]["IND"] == pytest.approx(0.2, abs=0.12)


def test_weights_count_and_the_fit_repeats(covariates):
    reports = reported(covariates, covariates.table["rain"] > 0.7)
    doubted = reported(covariates, covariates.table["rain"] < 0.1).assign(weight=0.0)
    first, second = (
        Ensemble.fit(Samples.of(rows, covariates, 30), covariates, OPTIONS).model_dump()
        for rows in (reports, pd.concat([reports, reports, doubted], ignore_index=True))
    )
    assert first == second


def test_too_few_reports_give_a_message(covariates):
    with pytest.raises(TooFewReports, match="at least 30 cells"):
        Samples.of(reported(covariates, covariates.table["rain"] > 0.7).head(29), covariates, 30)
