"""`tocsin train validation`: variants of the scorer, and the paper's grid, outside the weekly run."""

import logging
from collections.abc import Iterator, Sequence

import mlflow
import pandas as pd

from models.errors import TocsinError
from models.validation.options import ValidationOptions
from models.validation.scorers import METRIC, SCORERS, WEEKLY, cascade_grid
from pipelines.clock import RunTime
from pipelines.contest import named_entry
from pipelines.home import Home
from pipelines.products.maps import plots, scoring
from pipelines.products.maps.validation import checked_reports, training_rows
from pipelines.registry import Registry
from pipelines.settings import with_overrides
from pipelines.tracking import log_results

log = logging.getLogger(__name__)

GRID, EXPERIMENT = "grid", "validation grid"
NOTE = (
    "The cascade's members (m) and subset size (p): a child run for each pair, and heat maps in the parent."
)


def train_on_request(
    home: Home, time: RunTime, methods: Sequence[str], assignments: Sequence[str], promote: bool
) -> Iterator[str]:
    """Yield a line of results for each disease that has reviews. Publishes nothing."""
    settings = home.settings.validation
    options = with_overrides(settings, assignments)
    if unknown := [method for method in methods if method not in (*SCORERS, GRID)]:
        raise TocsinError(f"There is no scorer '{unknown[0]}'. Choose from: {', '.join(SCORERS)}, {GRID}.")
    rows = training_rows(checked_reports(home, time), time)
    if rows.empty:
        raise TocsinError("No report that came after its disease's first map was reviewed in the last year.")
    registry = Registry(home)
    tried = [named_entry(method, options, settings) for method in methods or WEEKLY if method != GRID]
    for _, reviewed in rows.groupby("disease"):
        if GRID in methods:
            yield log_grid(registry, time, reviewed, options)
        if tried:
            version = scoring.retrain(registry, time, reviewed, tried)
            if promote:
                registry.promote(version)
            yield f"{version.name} version {version.version}: {version.description}"


def log_grid(registry: Registry, time: RunTime, reviewed: pd.DataFrame, options: ValidationOptions) -> str:
    disease, label = reviewed["disease"].iloc[0], registry.home.label
    log.info("Trying the cascade's grid on %s reviews of %s", f"{len(reviewed):,}", disease)
    grid = pd.DataFrame(cascade_grid(reviewed, options))
    experiment = registry.experiment(EXPERIMENT, NOTE)
    with mlflow.start_run(experiment_id=experiment, run_name=label(f"{time.as_of} {disease}")):
        shared = {"disease": disease, "data_digest": scoring.data_digest_of(reviewed)}
        mlflow.log_params(shared | options.model_dump(exclude={"members", "subset"}))
        log_results({}, {"heat_maps": plots.heat_maps(grid, label(f"The cascade on {disease}"))})
        for cell in grid.to_dict("records"):
            pair = {name: cell.pop(name) for name in ("members", "subset")}
            name = label("m={members} p={subset}".format(**pair))
            with mlflow.start_run(experiment_id=experiment, run_name=name, nested=True):
                mlflow.log_params(shared | pair)
                log_results(cell, {})
    best = grid.loc[grid[METRIC].idxmin()]
    return (
        f"{disease}: the lowest {METRIC} is at members={best['members']:.0f} subset={best['subset']}. "
        f"The heat maps are in MLflow's experiment '{EXPERIMENT}'."
    )
