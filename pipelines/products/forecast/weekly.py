"""The weekly forecast's last two steps: train, and publish."""

import logging

import pandas as pd

from models.errors import TocsinError
from models.forecast import BASELINE
from pipelines.clock import RunTime
from pipelines.contest import Entry
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.products.forecast import MODEL, PRODUCT
from pipelines.products.forecast.bundle import ForecastBundle
from pipelines.products.forecast.contest import (
    CONTEST_RULES,
    LEFT_TO_BASELINE,
    bundle_of,
    hold_contest,
    pinned_refit,
    weekly_methods,
)
from pipelines.products.forecast.inputs import current_inputs
from pipelines.products.forecast.scores import awaiting_truth
from pipelines.quality.health import failure_notes
from pipelines.registry import Registry, Retrain
from pipelines.warehouse import editions
from pipelines.warehouse.schema import forecast_rows, forecast_score_rows

log = logging.getLogger(__name__)


def train(home: Home, time: RunTime) -> int:
    """Hold the weekly contest, and return the winner's version number."""
    inputs, registry = current_inputs(home, time), Registry(home)
    settings = home.settings.forecast
    if pinned := registry.pinned(MODEL, time.as_of):
        # A version is one week's forecast, so what stays is its method and settings.
        entry = registry.champion_entry(pinned, settings, CONTEST_RULES)
        refit = Retrain(MODEL, time.as_of, inputs.key, inputs.data_digest, digest_of("pinned", entry.name))
        return int(registry.retrain(refit, lambda: pinned_refit(home, time, inputs, entry)).version)
    entries = [Entry(method, method, settings) for method in weekly_methods(home, inputs)]
    retrain = Retrain(MODEL, time.as_of, inputs.key, inputs.data_digest)
    return int(registry.retrain(retrain, lambda: hold_contest(home, time, inputs, entries)).version)


def publish(home: Home, time: RunTime, version_number: int, run_id: str) -> int:
    """Publish what the registered version predicts, then promote it. Returns the edition."""
    inputs = current_inputs(home, time)
    registry = Registry(home)
    version = registry.version(MODEL, version_number)
    if version.tags["key"] != inputs.key:
        raise TocsinError("The data or settings changed after training. Start a new run.")
    with home.warehouse.reading() as connection:
        notes = [*inputs.notes, *failure_notes(connection, PRODUCT, run_id)]
    notes += registry.pin_notes(MODEL, time.as_of)
    if places := registry.params(version).get(LEFT_TO_BASELINE):
        notes.append(f"The forecast is {BASELINE}'s in {places}, for which the model had none.")
    method, simulated = version.tags["method"], home.settings.simulated
    key = digest_of(inputs.key, str(version_number))
    edition = editions.Edition(
        PRODUCT, time.as_of, key, run_id, version_number, method, " ".join(notes), simulated
    )
    forecasts = registry.load(version, ForecastBundle.read).predict(pd.DataFrame())
    forecaster = bundle_of(home, time, inputs, home.settings.forecast).forecaster()
    unscored = awaiting_truth(forecasts, forecaster.forecast(BASELINE, inputs.reference_date))
    results = {forecast_rows: forecasts, forecast_score_rows: unscored}
    publication = editions.publish(home.warehouse, edition, inputs.load_ids, results)

    for note in notes:
        log.info("%s", note)
    what = home.label(f"{inputs.target} forecasts")
    log.info("%s: %s as of %s, by %s", publication.outcome, what, time.as_of, method)
    if publication.is_current:
        registry.promote(version)
    return publication.edition_id
