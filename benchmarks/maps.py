"""The niche model on dengue: towns first reported after 2015, held-out blocks, and time.

Usage: python -m benchmarks.maps DATA, where DATA holds geo/arbovirus and geo/worldclim.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.tables import print_table
from models.niche.ensemble import Ensemble
from models.niche.grid import Covariates
from models.niche.options import NicheOptions
from models.niche.samples import Samples
from models.validation.checks import check_locations
from pipelines.sources import load_source
from pipelines.sources.disk import read_file
from pipelines.sources.rasters import read_covariates, read_map


def dengue_reports(data: Path) -> pd.DataFrame:
    """Those that pass the checks, all taken to be valid."""
    rows = load_source("occurrences").parse(read_file(data / "arbovirus/den_occ.csv")).query("problem == ''")
    reports = check_locations(pd.DataFrame(rows["content"].tolist(), rows.index).assign(date=rows["date"]))
    return reports.assign(score=1.0, weight=reports["precision_weight"]).query("problem == ''")


def later_towns(data: Path, towns: pd.DataFrame) -> tuple[float, float]:
    """Return the AUC, and the command's seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        earlier, out = Path(scratch, "dengue.csv"), Path(scratch, "map.tif")
        pd.read_csv(data / "arbovirus/den_occ.csv").query("Year <= 2015").to_csv(earlier, index=False)
        tocsin, start = Path(sys.executable).with_name("tocsin"), time.perf_counter()
        subprocess.run([tocsin, "map", earlier, "--covariates", data / "worldclim", "--out", out], check=True)
        seconds, (grid, bands) = time.perf_counter() - start, read_map(out.read_bytes())
    test = towns.query("period == 'test'")
    values = np.nan_to_num(bands[0].ravel()[grid.cells(test["lon"], test["lat"])])
    return roc_auc_score(test["role"] == "presence", values), seconds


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data / "geo"
    cells = pd.read_csv(data / "arbovirus/grid_bench_den.csv").query("logpop > 0")
    is_presence = cells["role"] == "presence"
    towns = cells[
        is_presence | ((cells["role"] == "bg_town") & ~cells["cell"].isin(cells["cell"][is_presence]))
    ]
    auc, seconds = later_towns(data, towns)
    covariates = read_covariates(data / "worldclim")
    blocks = [block_auc(towns, covariates, NicheOptions(use_location=use)) for use in (True, False)]
    rows = [
        ["Towns first reported after 2015: AUC", f"{auc:.3f}"],
        ["Block AUC, and without location", f"{blocks[0]:.3f}, {blocks[1]:.3f}"],
        ["`tocsin map`: 64 members, the world at 10′", f"{seconds:.0f} s"],
    ]
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
