"""The slow work for one disease: its scorer's contest, and its map."""

import pandas as pd

from models.niche.findings import by_unit
from models.niche.samples import Samples, TooFewReports
from models.validation.features import is_scorable
from pipelines.clock import RunTime
from pipelines.home import Home
from pipelines.products.maps import niche, scoring
from pipelines.products.maps.bundles import NicheBundle, ScorerBundle
from pipelines.products.maps.drawing import picture_of
from pipelines.products.maps.outcome import Outcome
from pipelines.products.maps.plan import why_no_map
from pipelines.products.maps.validation import checked_reports, scored_reports, training_rows
from pipelines.registry import Registry
from pipelines.sources.borders import home_borders
from pipelines.sources.rasters import read_covariates, read_map

NO_SKILL = "On held-out blocks this map does no better than population alone."


def model_disease(home: Home, time: RunTime, disease: str) -> str:
    """Return the hash of the disease's `Outcome`."""
    reports = checked_reports(home, time, disease)
    outcome = with_scorer(home, time, reports)
    reports = scored_reports(reports, outcome.scorer, outcome.scores)
    try:
        found = {"message": why} if (why := why_no_map(home, reports)) else mapped(home, time, reports)
    except TooFewReports as reason:
        found = {"message": str(reason)}
    return home.archive.put(outcome.model_copy(update=found).model_dump_json().encode())


def with_scorer(home: Home, time: RunTime, reports: pd.DataFrame) -> Outcome:
    reviewed = training_rows(reports, time)
    if reviewed.empty:
        return Outcome()
    registry = Registry(home)
    version = scoring.retrain(registry, time, reviewed)
    bundle = registry.load(version, ScorerBundle.read)
    scores = bundle.predict(reports[is_scorable(reports)].set_index("report_id"))["score"]
    return Outcome(
        scorer=bundle.method, scorer_version=int(version.version), scores=scores.dropna().round(4).to_dict()
    )


def mapped(home: Home, time: RunTime, reports: pd.DataFrame) -> dict[str, object]:
    settings, disease, borders = home.settings.maps, reports["disease"].iloc[0], home_borders(home)
    assert settings.covariates is not None
    covariates = read_covariates(home.named(settings.covariates))
    samples = Samples.of(reports, covariates, settings.fewest_places)
    registry = Registry(home)
    version = niche.refit(registry, time, disease, samples, covariates)
    bundle = registry.load(version, NicheBundle.read)
    grid, bands = read_map(bundle.geotiff)
    # A pinned map may be on an earlier grid.
    mean, width = (grid.sample(band, *covariates.centres) for band in bands)
    found = pd.DataFrame({"suitability": mean, "uncertainty": width})
    units = by_unit(found, covariates, borders.containing(*covariates.centres), borders)
    used = reports[
        (reports["weight"] > 0) & (covariates.rows_at(reports["longitude"], reports["latitude"]) >= 0)
    ]
    picture = picture_of(bundle.geotiff, used, borders, home.label(disease), time.as_of)
    auc, baseline = bundle.findings.block_auc, bundle.findings.population_auc
    doubts = [NO_SKILL] if auc is not None and baseline is not None and auc <= baseline else []
    return bundle.findings.model_dump() | {
        "model": version.name,
        "model_version": int(version.version),
        "geotiff": home.archive.put(bundle.geotiff),
        "picture": home.archive.put(picture),
        "reports_used": len(used),
        "units": units.round(4).to_dict("records"),
        "message": " ".join([*doubts, *registry.pin_notes(version.name, time.as_of)]),
    }
