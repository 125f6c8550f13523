"""`tocsin map`: a risk map from files alone."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from models.errors import TocsinError
from pipelines.cli.output import require_named

log = logging.getLogger(__name__)


def risk_map(
    occurrences: Annotated[
        Path, typer.Argument(help="A table with longitude and latitude, or HealthMap JSON.")
    ],
    covariates: Annotated[Path, typer.Option(help="A folder of GeoTIFFs.")],
    out: Annotated[Path, typer.Option(help="The .tif file to write.")],
    picture: Annotated[Path | None, typer.Option(help="A .png file to draw it in.")] = None,
    disease: Annotated[str | None, typer.Option(help="Which one, if the file has several.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting, such as members=16.")
    ] = None,
    block_auc: Annotated[bool, typer.Option("--block-auc", help="Also score held-out blocks.")] = False,
) -> None:
    """Map where a disease could occur: band 1 is mean suitability, band 2 the width of its 95% interval."""
    from models.geography.borders import world
    from models.niche.ensemble import Ensemble
    from models.niche.findings import block_scores
    from models.niche.options import NicheOptions
    from models.niche.samples import Samples
    from pipelines import clock
    from pipelines.products.maps.drawing import geotiff_of, picture_of
    from pipelines.products.maps.single import usable_reports
    from pipelines.settings import with_overrides
    from pipelines.sources.rasters import read_covariates

    options = with_overrides(NicheOptions(), changes or ())
    check_destinations(covariates, out, picture)
    reports, layers = usable_reports(occurrences, disease), read_covariates(covariates)
    is_covered = layers.rows_at(reports["longitude"], reports["latitude"]) >= 0
    if not is_covered.all():
        log.info("Dropped %s: The covariates have no value there", f"{(~is_covered).sum():,}")
    reports = reports[is_covered]
    samples, name = Samples.of(reports, layers, options.fewest_places), reports["disease"].iloc[0]
    log.info("Fitting on %s reports in %s cells", f"{len(reports):,}", f"{len(samples.presences):,}")
    geotiff = geotiff_of(Ensemble.fit(samples, layers, options), layers, name)
    out.write_bytes(geotiff)
    if picture:
        picture.write_bytes(picture_of(geotiff, reports, world(), name, clock.now().date()))
    log.info("Wrote %s", " and ".join(str(path) for path in (out, picture) if path))
    if block_auc:
        scores = block_scores(samples, layers, options)
        print("Block AUC {block_auc:.3f}; population alone {population_auc:.3f}".format(**scores))


def check_destinations(covariates: Path, out: Path, picture: Path | None) -> None:
    require_named(out, ".tif", ".tiff")
    require_named(picture, ".png")
    if out.resolve().parent == covariates.resolve():
        raise TocsinError(f"{out} would be read as a covariate next time. Write it to another folder.")
