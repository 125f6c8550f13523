"""A small made-up landscape over southern Africa, in which a disease keeps to the warm east."""

import numpy as np
import pandas as pd
import rasterio

from models.niche.grid import Grid
from pipelines.products.maps import modelling, plan, weekly
from pipelines.sources.rasters import placement
from tests.support import at, export, load

GRID = Grid(west=15, north=-10, cell_width=0.25, cell_height=0.25, rows=60, columns=72)
SETTINGS = '[maps]\ncovariates = "covariates"\nmembers = 2\ntrees = 15\n'


def write_covariates(folder):
    folder.mkdir()
    warmth = np.tile(np.linspace(10, 30, GRID.columns, dtype="float32"), (GRID.rows, 1))
    with rasterio.open(folder / "warmth.tif", "w", count=1, dtype="float32", **placement(GRID)) as raster:
        raster.write(warmth, 1)
    return folder


def reports(prefix, count, longitudes=(28, 32), date="2025-02-01", **columns):
    lots = np.random.default_rng([count, *prefix.encode()])
    where = {"longitude": lots.uniform(*longitudes, count), "latitude": lots.uniform(-21, -13, count)}
    ids = [f"{prefix}{number}" for number in range(count)]
    return pd.DataFrame({"id": ids, "disease": "dengue", **where, "date": date, **columns}).round(3)


def answer(home, ids, said, known_at, reviewer="ann"):
    table = pd.DataFrame({"report_id": list(ids), "reviewer": reviewer, "answer": said})
    return load(home, table, "reviews", known_at)


def run(home, as_of):
    """Do the DAG's work without Airflow, and return that date's `occurrences`."""
    time = at(as_of)
    outcomes = {
        name: modelling.model_disease(home, time, name) for name in plan.diseases_to_model(home, time)
    }
    weekly.publish(home, time, outcomes, f"run {as_of}")
    return view(home, "occurrences", as_of).set_index("report_id")


def view(home, name, as_of):
    rows = export(home, name)
    return rows[rows["as_of"] == as_of].reset_index(drop=True)
