"""Registering a disease's niche model, which is refitted only when its inputs have changed."""

import logging
import math
from dataclasses import dataclass

from mlflow.entities.model_registry import ModelVersion

from models.niche.ensemble import Ensemble
from models.niche.findings import FOLDS, block_scores, effect_curves, influence
from models.niche.grid import Covariates
from models.niche.options import NicheOptions
from models.niche.samples import Samples
from pipelines.clock import RunTime
from pipelines.contest import Candidate, Contest
from pipelines.digests import code_version, digest_of
from pipelines.home import Home
from pipelines.products.maps import model_name, plots
from pipelines.products.maps.bundles import Findings, NicheBundle
from pipelines.products.maps.drawing import geotiff_of
from pipelines.registry import Registry, Retrain

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Refit(Contest):
    """The baseline is only a yardstick: a map of where people live is no risk map."""

    @property
    def winner(self) -> Candidate:
        return self.candidates[-1]

    def verdict(self, candidate: Candidate) -> str:
        population, trees = map(self.score, self.candidates)
        if math.isinf(trees):
            return "The reports are too close together to hold any out."
        return f"Block AUC is {trees:.3f} for the ensemble, and {population:.3f} for population alone."


def refit(
    registry: Registry, time: RunTime, disease: str, samples: Samples, covariates: Covariates
) -> ModelVersion:
    home, model = registry.home, model_name("niche", disease)
    if pinned := registry.pinned(model, time.as_of):
        return pinned
    options = NicheOptions(**home.settings.maps.model_dump(include=set(NicheOptions.model_fields)))
    layers = repr([covariates.grid, *covariates.table])
    cells = covariates.table.index.to_numpy()[samples.presences]
    data_digest = digest_of(
        cells.tobytes(), samples.weights.tobytes(), layers, covariates.table.reset_index()
    )
    key = digest_of(data_digest, options, code_version("models/niche"))
    asked = Retrain(model, time.as_of, key, data_digest)
    return registry.retrain(asked, lambda: fitted(home, disease, samples, covariates, options))


def fitted(
    home: Home, disease: str, samples: Samples, covariates: Covariates, options: NicheOptions
) -> Refit:
    log.info(
        "Fitting %s members on %s cells with %s", options.members, f"{len(samples.presences):,}", disease
    )
    ensemble, scores = Ensemble.fit(samples, covariates, options), block_scores(samples, covariates, options)
    shares, curves = influence(ensemble), effect_curves(ensemble, samples, covariates)
    findings = Findings(
        block_auc=scores["block_auc"],
        population_auc=scores["population_auc"],
        influence=shares.rename_axis("covariate").reset_index(name="influence").to_dict("records"),
        effects=curves.to_dict("records"),
    )
    bundle = NicheBundle(ensemble, findings, geotiff_of(ensemble, covariates, home.label(disease)))
    figures = {
        "influence": plots.influence(shares, home.label(f"Influence on {disease}")),
        "effect_curves": plots.effect_curves(curves, home.label(f"Effects on {disease}")),
    }
    metrics = {"block_auc": scores["block_auc"], "cells_with_reports": len(samples.presences)}
    candidates = [
        Candidate("population", "population", {}, {"block_auc": scores["population_auc"]}),
        Candidate("ensemble", "ensemble", options.model_dump(), metrics, figures, bundle.write),
    ]
    return Refit(candidates, "block_auc", f"square blocks of land, in {FOLDS} folds", figures)
