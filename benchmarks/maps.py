"""The niche model on dengue: towns first reported after 2015, held-out blocks, and time."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.bench import Bench, Figures
from models.niche.ensemble import Ensemble
from models.niche.grid import Covariates
from models.niche.options import NicheOptions
from models.niche.samples import Samples
from pipelines.sources.rasters import read_covariates, read_map

OCCURRENCES, CLIMATE = "geo/arbovirus/den_occ.csv", "geo/worldclim"
LAST_YEAR = 2015


def read_towns(bench: Bench) -> pd.DataFrame:
    """Inhabited cells with a report, and a sample of those that never had one."""
    cells = pd.read_csv(bench.file("geo/arbovirus/grid_bench_den.csv")).query("logpop > 0")
    is_presence = cells["role"] == "presence"
    is_unreported = (cells["role"] == "bg_town") & ~cells["cell"].isin(cells["cell"][is_presence])
    return cells[is_presence | is_unreported]


def later_towns(bench: Bench) -> Figures:
    test, earlier = read_towns(bench).query("period == 'test'"), bench.folder() / "dengue.csv"
    pd.read_csv(bench.file(OCCURRENCES)).query(f"Year <= {LAST_YEAR}").to_csv(earlier, index=False)
    out, cost = bench.output(".tif", "map", earlier, "--covariates", bench.file(CLIMATE))
    grid, bands = read_map(out.read_bytes())
    values = np.nan_to_num(bands[0].ravel()[grid.cells(test["lon"], test["lat"])])
    return {"auc": roc_auc_score(test["role"] == "presence", values), "map": cost}


def block_auc(towns: pd.DataFrame, covariates: Covariates, options: NicheOptions) -> float:
    """Each fold is scored by a fit to the other folds' presences, against the other folds' towns."""
    rows = pd.Series(covariates.rows_at(towns["lon"], towns["lat"]), towns.index)
    scores = pd.Series(0.0, towns.index)
    for fold, held in towns.groupby("fold"):
        is_presence, others = towns["role"] == "presence", towns["fold"] != fold
        presences, background = (
            rows[towns.index[others & side]].to_numpy() for side in (is_presence, ~is_presence)
        )
        chances = np.bincount(background, minlength=len(covariates.table)).astype(float)
        ensemble = Ensemble.fit(Samples(presences, np.ones(len(presences)), chances), covariates, options)
        scores[held.index] = ensemble.predict_rows(covariates, rows[held.index].to_numpy())[
            "suitability"
        ].to_numpy()
    return roc_auc_score(towns["role"] == "presence", scores)


def blocks(bench: Bench) -> Figures:
    towns, covariates = read_towns(bench), read_covariates(bench.file(CLIMATE))
    return {
        "auc": block_auc(towns, covariates, NicheOptions()),
        "without_position": block_auc(towns, covariates, NicheOptions(use_location=False)),
    }
