"""GeoTIFFs: a folder of covariates coming in, and a map going out."""

from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.errors import RasterioError
from rasterio.io import MemoryFile
from rasterio.vrt import WarpedVRT

from models.errors import TocsinError
from models.niche.grid import Covariates, Grid

DEGREES = "EPSG:4326"
MOST_CELLS, MOST_LAYERS = 40_000_000, 60
MOST_CELLS_IN_A_FILE = 20_000_000_000
BANDS = ("mean suitability", "width of its 95% interval")


def raster_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise TocsinError(f"{folder} is not a folder. Name one that holds the covariates, as GeoTIFFs.")
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() in (".tif", ".tiff"))
    files = [path for path in files if not path.name.startswith(".")]
    if not 0 < len(files) <= MOST_LAYERS:
        raise TocsinError(f"{folder} holds {len(files)} GeoTIFFs. It needs from 1 to {MOST_LAYERS}.")
    return files


def read_covariates(folder: Path) -> Covariates:
    """Each band is a covariate. All are averaged onto the coarsest grid among them, in degrees."""
    files = raster_files(folder)
    grid = max(map(grid_of, files), key=lambda grid: grid.cell_width)
    if grid.rows * grid.columns > MOST_CELLS:
        raise TocsinError(f"The covariates have over {MOST_CELLS:,} cells. Crop them, or use coarser ones.")
    layers: dict[str, np.ndarray] = {}
    for path in files:
        layers |= read_layers(path, grid, MOST_LAYERS - len(layers))
    return Covariates.of(grid, layers)


def opened(path: Path) -> rasterio.DatasetReader:
    try:
        raster = rasterio.open(path, driver="GTiff")  # Other drivers follow links to anywhere.
    except RasterioError as error:
        raise TocsinError(f"{path} is not a readable GeoTIFF.") from error
    if raster.crs is None:
        raster.close()
        raise TocsinError(f"{path} does not say where on Earth it is: it has no coordinate system.")
    if raster.width * raster.height * raster.count > MOST_CELLS_IN_A_FILE:
        raster.close()
        raise TocsinError(f"{path} has over {MOST_CELLS_IN_A_FILE:,} cells. Crop it, or use a coarser one.")
    return raster


def grid_of(path: Path) -> Grid:
    with opened(path) as raster, WarpedVRT(raster, crs=DEGREES) as warped:
        own = raster if raster.crs == DEGREES and raster.transform.e < 0 else warped
        return own_grid(own)


def own_grid(raster: rasterio.DatasetReader) -> Grid:
    width, height = raster.res
    return Grid(raster.transform.c, raster.transform.f, width, height, raster.height, raster.width)


def placement(grid: Grid) -> dict:
    transform = rasterio.Affine(grid.cell_width, 0, grid.west, 0, -grid.cell_height, grid.north)
    return {"crs": DEGREES, "transform": transform, "width": grid.columns, "height": grid.rows}


def read_layers(path: Path, grid: Grid, most: int) -> dict[str, np.ndarray]:
    with opened(path) as raster:
        if raster.count > most:
            raise TocsinError(f"With {path} the covariates have over {MOST_LAYERS} bands.")
        settings = {"resampling": Resampling.average, "dtype": "float32", "nodata": np.nan}
        try:
            with WarpedVRT(raster, **placement(grid), **settings) as warped:
                bands = (raster if grid_of(path) == grid and raster.crs == DEGREES else warped).read(
                    masked=True
                )
        except RasterioError as error:
            raise TocsinError(f"{path} is damaged or cut short.") from error
    names = [f"{path.stem}_{n}" for n in range(1, len(bands) + 1)] if len(bands) > 1 else [path.stem]
    return dict(zip(names, bands.astype(np.float32).filled(np.nan), strict=True))


def map_bytes(grid: Grid, suitability: np.ndarray, uncertainty: np.ndarray, tags: dict[str, str]) -> bytes:
    with MemoryFile() as file:
        storage = {"driver": "GTiff", "count": 2, "dtype": "float32", "compress": "deflate", "predictor": 3}
        with file.open(**placement(grid), **storage, nodata=np.nan) as raster:
            raster.write(np.stack([suitability, uncertainty]))
            raster.descriptions = BANDS
            raster.update_tags(**tags)
        return file.read()


def read_map(body: bytes) -> tuple[Grid, np.ndarray]:
    """Return the grid and both bands of what `map_bytes` wrote."""
    with MemoryFile(body) as file, file.open() as raster:
        return own_grid(raster), raster.read()
