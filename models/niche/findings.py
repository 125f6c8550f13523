"""What a fitted ensemble says beyond its map, and how well it carries over to places that it has not seen."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from models.geography.borders import Borders
from models.niche.ensemble import Ensemble
from models.niche.grid import POPULATION, Covariates
from models.niche.options import NicheOptions
from models.niche.samples import Samples

FOLDS, MEMBERS_IN_A_FOLD = 5, 4
# Blocks are this share of the reports' spread, which for a worldwide disease is about 10 degrees.
BLOCKS_ACROSS = 25
CURVE_POINTS, CURVE_CELLS = 20, 150
TEST_BACKGROUND = 5000
SUITABLE = 0.5


def influence(ensemble: Ensemble) -> pd.Series:
    """Each variable's share of the trees' gain, largest first."""
    return pd.concat(list(ensemble.gains()), axis=1).mean(axis=1).sort_values(ascending=False)


def effect_curves(ensemble: Ensemble, samples: Samples, covariates: Covariates) -> pd.DataFrame:
    """Partial dependence over reports and background: `covariate, value, suitability`."""
    lots = np.random.default_rng(0)
    drawn, _, weights = samples.draw(lots)
    rows = lots.choice(drawn, CURVE_CELLS, p=weights / weights.sum())
    repeated, curves = np.tile(rows, CURVE_POINTS), []
    for name, column in covariates.table.items():
        low, high = column.iloc[drawn].quantile([0.02, 0.98])
        steps = np.linspace(low, high, CURVE_POINTS)
        table = covariates.table.iloc[repeated].assign(**{str(name): steps.repeat(CURVE_CELLS)})
        found = ensemble.predict(table, *(each[repeated] for each in covariates.centres))["suitability"]
        means = found.to_numpy().reshape(CURVE_POINTS, -1).mean(1)
        curves.append(pd.DataFrame({"covariate": name, "value": steps, "suitability": means}))
    return pd.concat(curves, ignore_index=True)


def spatial_folds(samples: Samples, covariates: Covariates) -> np.ndarray:
    """Return a fold for each cell. Square blocks are dealt out so that each has its share of reports."""
    x, y = covariates.centres
    spread = max(np.ptp(each[samples.presences]) for each in (x, y))
    size = max(spread / BLOCKS_ACROSS, 3 * covariates.grid.cell_height)
    blocks = pd.factorize(np.floor(x / size) * 1e6 + np.floor(y / size))[0]
    reports = np.bincount(blocks[samples.presences], minlength=blocks.max() + 1)
    order = np.lexsort([np.random.default_rng(0).random(len(reports)), -reports])
    return (np.argsort(order) % FOLDS)[blocks]


def block_scores(samples: Samples, covariates: Covariates, options: NicheOptions) -> dict[str, float]:
    """Return `block_auc`, of reports against unreported background, and `population_auc` likewise."""
    folds, few = spatial_folds(samples, covariates), options.model_copy(update={"members": MEMBERS_IN_A_FOLD})
    background = samples.background(np.random.default_rng(0), TEST_BACKGROUND)
    rows = np.r_[samples.presences, background[~np.isin(background, samples.presences)]]
    is_report, scores = np.arange(len(rows)) < len(samples.presences), np.zeros(len(rows))
    if is_report.all() or len(set(folds[samples.presences])) < 2:
        return {"block_auc": np.nan, "population_auc": np.nan}
    for fold in set(folds[rows]):
        held, ensemble = folds[rows] == fold, Ensemble.fit(samples.within(folds != fold), covariates, few)
        scores[held] = ensemble.predict_rows(covariates, rows[held])["suitability"]
    return {
        "block_auc": float(roc_auc_score(is_report, scores)),
        "population_auc": float(roc_auc_score(is_report, covariates.table[POPULATION].iloc[rows])),
    }


def by_unit(found: pd.DataFrame, covariates: Covariates, units: np.ndarray, borders: Borders) -> pd.DataFrame:
    """Summarise the map for each unit that holds a cell. `units` is each cell's position in the borders.

    `suitability` and `uncertainty` are means over its townspeople, or over its land if it has no town.
    """
    people = np.expm1(covariates.table[POPULATION].to_numpy(float))
    area = np.cos(np.radians(covariates.centres[1]))
    weight, is_suitable = people + 1e-6 * area, found["suitability"].to_numpy() >= SUITABLE
    columns = {name: found[name].to_numpy() * weight for name in ("suitability", "uncertainty")}
    columns |= {"weight": weight, "area": area, "land": area * is_suitable, "people": people * is_suitable}
    sums = pd.DataFrame(columns)[units >= 0].groupby(units[units >= 0]).sum()
    return borders.units.loc[sums.index, ["country", "unit"]].assign(
        suitability=sums["suitability"] / sums["weight"],
        uncertainty=sums["uncertainty"] / sums["weight"],
        suitable_share=sums["land"] / sums["area"],
        townspeople_at_risk=sums["people"].round(-3).astype("int64"),
    )
