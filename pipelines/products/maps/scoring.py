"""The contest of a disease's report scorers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from mlflow.entities.model_registry import ModelVersion

from models.validation.features import FEATURES
from models.validation.options import ValidationOptions
from models.validation.scorers import (
    BASELINE,
    FEWEST_ORDINARY,
    FOLDS,
    METRIC,
    SCORERS,
    WEEKLY,
    can_replace_rule,
    held_out_scores,
    scorer_metrics,
)
from pipelines.clock import RunTime
from pipelines.contest import Candidate, Contest, Entry
from pipelines.digests import code_version, digest_of
from pipelines.products.maps import model_name, plots
from pipelines.products.maps.bundles import ScorerBundle
from pipelines.registry import Registry, Retrain

SILENT = "it answered none of the held-out reports, so it needs more reviews."
UNTESTED = f"it needs reviews of {FEWEST_ORDINARY} reports that the rule accepts, such as audits."


def retrain(
    registry: Registry, time: RunTime, reviewed: pd.DataFrame, tried: Sequence[Entry[ValidationOptions]] = ()
) -> ModelVersion:
    """Return the winner's version for one disease. A variant that once won a trial defends its place."""
    settings, model = registry.home.settings.validation, model_name("validation", reviewed["disease"].iloc[0])
    data_digest = data_digest_of(reviewed)
    key = digest_of(data_digest, settings, code_version("models/validation"))
    if not tried and (kept := registry.pinned(model, time.as_of) or registry.settled(model, key)):
        return kept
    champion = registry.champion(model)
    entries = [Entry(method, method, settings) for method in WEEKLY]
    if champion and champion.tags["trial"] != "weekly" and champion.tags["as_of"] <= str(time.as_of):
        entries.append(registry.champion_entry(champion, settings, ()))
    named = {entry.name: entry for entry in [*entries, *tried]}
    others = sorted(set(named) - set(WEEKLY))
    asked = Retrain(model, time.as_of, key, data_digest, digest_of(*others) if others else "weekly")
    return registry.retrain(asked, lambda: hold_contest(reviewed, list(named.values())))


def data_digest_of(reviewed: pd.DataFrame) -> str:
    return digest_of(reviewed[["report_id", "feed", *FEATURES, "review_score"]])


def hold_contest(reviewed: pd.DataFrame, entries: Sequence[Entry[ValidationOptions]]) -> Contest:
    candidates, truth = [], reviewed["review_score"].to_numpy()
    for entry in entries:
        if entry.method != BASELINE and not can_replace_rule(reviewed):
            candidates.append(
                Candidate(entry.name, entry.method, entry.options.model_dump(), failure=UNTESTED)
            )
            continue
        scores = held_out_scores(entry.method, reviewed, entry.options)
        metrics, params = scorer_metrics(scores, truth), entry.options.model_dump()
        # Else one audit that the rule got wrong would crown a scorer that sends everything to the queue.
        if not metrics["coverage"] and entry.method != BASELINE:
            candidates.append(Candidate(entry.name, entry.method, params, failure=SILENT))
            continue
        figures = {"scores": plots.held_out_scores(scores, truth, entry.name)}
        save = partial(save_refit, entry, reviewed)
        candidates.append(Candidate(entry.name, entry.method, params, metrics, figures, save))
    return Contest(candidates, METRIC, f"{len(reviewed):,} reviewed reports, in {FOLDS} folds")


def save_refit(entry: Entry[ValidationOptions], reviewed: pd.DataFrame, folder: Path) -> None:
    ScorerBundle(entry.method, SCORERS[entry.method].fit(reviewed, entry.options)).write(folder)
