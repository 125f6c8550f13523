"""A simulated tropical climate, and reports of dengue from its warm, wet towns."""

import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from models.geography.borders import world as borders
from models.niche.grid import Grid
from models.text.gazetteer import packaged_towns
from pipelines.demo.world import SEED, noise
from pipelines.sources.base import RawFile
from pipelines.sources.rasters import placement

GRID = Grid(west=-118, north=34, cell_width=0.5, cell_height=0.5, rows=150, columns=170)
EARLIER_REPORTS, NEW_REPORTS, STRAY_REPORTS = 500, 30, 6


def climate() -> dict[str, np.ndarray]:
    longitudes, latitudes = GRID.centres(np.arange(GRID.rows * GRID.columns))
    is_land = (borders().containing(longitudes, latitudes) >= 0).reshape(GRID.rows, -1)
    hills, damp = (
        gaussian_filter(noise(name, is_land.size).reshape(is_land.shape), 5) for name in ("hills", "rain")
    )
    temperature = 28 - (latitudes.reshape(is_land.shape) / 9) ** 2 + 2 * hills / hills.std()
    layers = {"temperature": temperature, "rainfall": 1200 * np.exp(0.5 * damp / damp.std())}
    return {name: np.where(is_land, layer, np.nan) for name, layer in layers.items()}


def write_covariates(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, layer in climate().items():
        with rasterio.open(
            folder / f"simulated_{name}.tif", "w", count=1, dtype="float32", **placement(GRID)
        ) as raster:
            raster.write(layer.astype("float32"), 1)


def occurrence_files(today: dt.date, week: int = 0) -> tuple[RawFile, RawFile]:
    """Return a history, and this week's reports, of which a few come from where dengue could not."""
    towns = pd.DataFrame(packaged_towns(), columns=["city", "longitude", "latitude", "population"])
    cells, layers = GRID.cells(towns["longitude"], towns["latitude"]), climate()
    odds = (layers["temperature"] - 24 + 4 * np.log(layers["rainfall"] / 1200)).ravel()[cells]
    towns = towns.assign(chance=expit(1.5 * odds))[(cells >= 0) & (towns["population"] > 20_000)].dropna()
    affected = towns[np.random.default_rng(SEED).random(len(towns)) < towns["chance"]]
    likely = affected.sample(EARLIER_REPORTS + NEW_REPORTS, random_state=SEED + week)
    stray = towns.nsmallest(100, "chance").sample(STRAY_REPORTS, random_state=SEED + week)
    reports = pd.concat([likely, stray], ignore_index=True).rename(columns={"city": "place"})
    is_new = reports.index >= EARLIER_REPORTS
    days_ago = np.where(is_new, reports.index % 6 + 1, 14 + reports.index * 3)
    reports = reports.drop(columns=["population", "chance"]).assign(
        id=[f"simulated-{number}" for number in reports.index + week * len(reports)],
        disease="dengue",
        date=pd.Timestamp(today) - pd.to_timedelta(days_ago, "D"),
        feed=np.where(is_new, "simulated press", "simulated ministries"),
        evidence="Simulated: doctors in " + reports["place"] + " report patients with dengue.",
    )
    return (
        RawFile("simulated_dengue_history.csv", reports[~is_new].to_csv(index=False).encode()),
        RawFile("simulated_dengue_reports.csv", reports[is_new].to_csv(index=False).encode()),
    )
