"""The three ways to a model version: the weekly contest, a refit for a new case, and a trial."""

import logging
from collections.abc import Sequence

from mlflow.entities.model_registry import ModelVersion

from models.errors import TocsinError
from models.farm.methods import BASELINE, METHODS, model_class
from models.farm.options import FarmOptions
from pipelines.clock import RunTime
from pipelines.contest import Entry, named_entry
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.products.farms import MODEL
from pipelines.products.farms.contest import hold_contest, walkover
from pipelines.products.farms.inputs import Inputs, read_inputs
from pipelines.products.trials import line_up, tried_options
from pipelines.registry import Registry, Retrain

log = logging.getLogger(__name__)

# These decide which records are read and which farms are held out.
CONTEST_RULES = ("window_days", "restock_days")
REFIT = "No contest: the champion's method was refitted on the newest records."


def train(home: Home, time: RunTime, with_contest: bool = True) -> int:
    """Return the number of the version to publish with."""
    registry = Registry(home)
    if pinned := registry.pinned(MODEL, time.as_of):
        return int(pinned.version)
    inputs, champion = read_inputs(home, time), registry.champion(MODEL)
    if not with_contest and champion and champion.tags["as_of"] <= str(time.as_of):
        try:
            return int(refit(registry, time, inputs, champion).version)
        except TocsinError as error:
            log.warning("The champion cannot be refitted, so the contest is held. %s", error)
    entries = [Entry(method, method, inputs.epidemic.options) for method in METHODS]
    return int(compete(registry, time, inputs, entries).version)


def refit(registry: Registry, time: RunTime, inputs: Inputs, champion: ModelVersion) -> ModelVersion:
    if registry.settled(MODEL, inputs.key):
        return champion
    entry = registry.champion_entry(champion, inputs.epidemic.options, CONTEST_RULES)
    asked = Retrain(MODEL, time.as_of, digest_of(inputs.key, entry.name), inputs.data_digest)
    return registry.retrain(asked, lambda: walkover(inputs, entry, REFIT))


def compete(
    registry: Registry, time: RunTime, inputs: Inputs, entries: Sequence[Entry[FarmOptions]]
) -> ModelVersion:
    entries, trial = line_up([Entry(BASELINE, BASELINE, inputs.epidemic.options), *entries], METHODS)
    asked = Retrain(MODEL, time.as_of, inputs.key, inputs.data_digest, trial)
    return registry.retrain(asked, lambda: hold_contest(registry.home, inputs, entries))


def train_on_request(
    home: Home, time: RunTime, methods: Sequence[str], assignments: Sequence[str], promote: bool
) -> ModelVersion:
    """Set the methods asked for against the champion and the baseline. Publishes nothing."""
    for method in methods:
        model_class(method)
    inputs, registry = read_inputs(home, time), Registry(home)
    settings = inputs.epidemic.options
    options = tried_options(settings, assignments, CONTEST_RULES)
    entries = [named_entry(method, options, settings) for method in methods or METHODS]
    if champion := registry.champion(MODEL):
        entries.insert(0, registry.champion_entry(champion, settings, CONTEST_RULES))
    version = compete(registry, time, inputs, entries)
    if promote:
        registry.promote(version)
    return version
