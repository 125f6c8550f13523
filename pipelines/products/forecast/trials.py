"""`tocsin train forecast`: a contest outside the weekly run."""

from collections.abc import Sequence

from mlflow.entities.model_registry import ModelVersion

from models.forecast import BASELINE, MODELS, require_model
from pipelines.clock import RunTime
from pipelines.contest import Entry, named_entry
from pipelines.home import Home
from pipelines.products.forecast import MODEL
from pipelines.products.forecast.contest import CONTEST_RULES, hold_contest, weekly_methods
from pipelines.products.forecast.inputs import read_inputs
from pipelines.products.forecast.own_models import own_models
from pipelines.products.trials import line_up, tried_options
from pipelines.registry import Registry, Retrain, has_defended


def train_on_request(
    home: Home, time: RunTime, methods: Sequence[str], assignments: Sequence[str], promote: bool
) -> ModelVersion:
    """Set the methods asked for against the champion and the baseline. Publishes nothing."""
    settings = home.settings.forecast
    options = tried_options(settings, assignments, CONTEST_RULES)
    own = own_models(home)
    methods = [require_model(method, own) for method in methods]
    inputs = read_inputs(home, time)
    weekly = weekly_methods(home, inputs)
    entries = [named_entry(method, options, settings) for method in methods or weekly]
    registry = Registry(home)
    champion = registry.champion(MODEL)
    if champion and champion.tags["method"] in [*MODELS, *own]:
        entries.insert(0, registry.champion_entry(champion, settings, CONTEST_RULES))
    entries, trial = line_up([Entry(BASELINE, BASELINE, settings), *entries], weekly)
    retrain = Retrain(MODEL, time.as_of, inputs.key, inputs.data_digest, trial)
    version = registry.retrain(retrain, lambda: hold_contest(home, time, inputs, entries))
    defended = has_defended(champion, version)
    if promote and not defended:
        registry.promote(version)
    return version
