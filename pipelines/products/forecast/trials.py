"""`tocsin train forecast`: a contest outside the weekly run."""

from collections.abc import Sequence

from mlflow.entities.model_registry import ModelVersion

from models.errors import TocsinError
from models.forecast import BASELINE, MODELS, require_model
from pipelines.clock import RunTime
from pipelines.contest import named_entry
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.products.forecast import MODEL
from pipelines.products.forecast.contest import CONTEST_RULES, hold_contest, weekly_methods
from pipelines.products.forecast.inputs import read_inputs
from pipelines.products.forecast.own_models import own_models
from pipelines.registry import Registry, Retrain, has_defended
from pipelines.settings import with_overrides


def train_on_request(
    home: Home, time: RunTime, methods: Sequence[str], assignments: Sequence[str], promote: bool
) -> ModelVersion:
    """Set the methods asked for against the champion and the baseline. Publishes nothing."""
    settings = home.settings.forecast
    options = with_overrides(settings, assignments)
    if fixed := [name for name in CONTEST_RULES if getattr(options, name) != getattr(settings, name)]:
        raise TocsinError(f"--set {fixed[0]}: this defines the contest itself, so change it in tocsin.toml.")
    own = own_models(home)
    methods = [require_model(method, own) for method in methods]
    inputs = read_inputs(home, time)
    weekly = weekly_methods(home, inputs)
    entries = [named_entry(method, options, settings) for method in methods or weekly]
    registry = Registry(home)
    champion = registry.champion(MODEL)
    if champion and champion.tags["method"] in [*MODELS, *own]:
        entries.insert(0, registry.champion_entry(champion, settings, CONTEST_RULES))
    entries = list({entry.name: entry for entry in entries}.values())
    names = {BASELINE, *(entry.name for entry in entries)}
    trial = "weekly" if names == set(weekly) else digest_of(*sorted(names))
    retrain = Retrain(MODEL, time.as_of, inputs.key, inputs.data_digest, trial)
    version = registry.retrain(retrain, lambda: hold_contest(home, time, inputs, entries))
    defended = has_defended(champion, version)
    if promote and not defended:
        registry.promote(version)
    return version
