"""A risk map's two files: the GeoTIFF and the picture."""

import datetime as dt
import io

import numpy as np
import pandas as pd
import shapely
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from models.geography.borders import Borders
from models.niche.ensemble import Ensemble
from models.niche.grid import Covariates, Grid
from pipelines.products.maps.plots import plain
from pipelines.sources.rasters import map_bytes, read_map

PANELS = {"Mean suitability": "viridis", "Uncertainty: width of the 95% interval": "Purples"}
WIDTH_INCHES, SEA = 13, "#e8edf0"
CREDIT = "Borders: Natural Earth. Population: GeoNames."


def geotiff_of(ensemble: Ensemble, covariates: Covariates, disease: str) -> bytes:
    found = ensemble.predict_rows(covariates)
    mean, width = (covariates.layer(found[name]) for name in ("suitability", "uncertainty"))
    return map_bytes(covariates.grid, mean, width, {"disease": disease})


def picture_of(geotiff: bytes, reports: pd.DataFrame, borders: Borders, disease: str, date: dt.date) -> bytes:
    """The reports are drawn on the lower panel, where they hide none of the suitability."""
    grid, bands = read_map(geotiff)
    west, east, south, north = frame(grid, bands[0], reports)
    shape = (north - south) / (east - west) / np.cos(np.radians((north + south) / 2))
    width = min(WIDTH_INCHES - 1.2, 6 / shape)
    figure = Figure(figsize=(max(width + 1.6, 7), 2 * width * shape + 1.6), dpi=130, layout="constrained")
    figure.suptitle(plain(f"Where {disease} could occur, as of {date}"), fontsize=15)
    figure.supxlabel(CREDIT, fontsize=8, color="0.35")
    pieces = shapely.get_parts(shapely.get_parts(borders.shapes))  # A collection may hold a multipolygon.
    outlines = [shapely.get_coordinates(ring) for ring in shapely.get_rings(pieces)]
    for axes, band, (title, colours) in zip(figure.subplots(2), bands, PANELS.items(), strict=True):
        image = axes.imshow(band, colours, vmin=0, vmax=1, extent=edges(grid), interpolation="nearest")
        axes.add_collection(LineCollection(outlines, colors="0.55", linewidths=0.3))
        axes.set_title(title, loc="left", fontsize=11)
        axes.set(xlim=(west, east), ylim=(south, north), facecolor=SEA)
        axes.set(aspect=shape * (east - west) / (north - south), xticks=[], yticks=[])
        figure.colorbar(image, ax=axes, shrink=0.8, pad=0.01)
    size = float(np.clip(3000 / len(reports), 1, 12))
    label = f"{len(reports):,} reports used"
    axes.scatter(reports["longitude"], reports["latitude"], size, "#d55e00", linewidths=0, label=label)
    axes.legend(loc="lower left", markerscale=(20 / size) ** 0.5)
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def edges(grid: Grid) -> tuple[float, float, float, float]:
    east, south = grid.west + grid.columns * grid.cell_width, grid.north - grid.rows * grid.cell_height
    return grid.west, east, south, grid.north


def frame(grid: Grid, layer: np.ndarray, reports: pd.DataFrame) -> tuple[float, float, float, float]:
    """The cells with a value, less any polar land that is far from every report."""
    x, y = grid.centres(np.flatnonzero(np.isfinite(layer)))
    south = max(y.min(), min(-58, reports["latitude"].min() - 5))
    north = min(y.max(), max(75, reports["latitude"].max() + 5))
    across, up = grid.cell_width / 2, grid.cell_height / 2
    return x.min() - across, x.max() + across, south - up, north + up
