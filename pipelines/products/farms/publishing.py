"""The run's last step: publish the risks, with the cases, contacts and attack rates behind them."""

import datetime as dt
import logging

import pandas as pd
import sqlalchemy as sa

from models.farm.contacts import attack_rates, case_contacts
from models.farm.country import as_times
from models.farm.methods import FarmModel
from models.farm.ranking import ranked_farms
from pipelines import clock
from pipelines.clock import RunTime
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.products.farms import CASES, MODEL, PRODUCT
from pipelines.products.farms.bundle import FarmBundle
from pipelines.products.farms.inputs import Inputs, read_inputs
from pipelines.products.farms.places import places
from pipelines.quality.health import failure_notes, failures
from pipelines.registry import Registry
from pipelines.warehouse import editions, schema

log = logging.getLogger(__name__)

CASE_DAYS = 120
KEPT_DAILY = dt.timedelta(days=14)
CASES_FAILED = "The cases could not be loaded, so the newest may be missing."


def publish(home: Home, time: RunTime, version_number: int, run_id: str) -> int:
    """Publish what the registered version predicts, then promote it. Returns the edition."""
    inputs, registry = read_inputs(home, time), Registry(home)
    version = registry.version(MODEL, version_number)
    bundle = registry.load(version, FarmBundle.read)
    with home.warehouse.reading() as connection:
        notes = [*inputs.notes, *failure_notes(connection, PRODUCT, run_id)]
        lacks_cases = bool(failures(connection, CASES, run_id))
    notes += registry.pin_notes(MODEL, time.as_of)
    if walkover := registry.params(version).get("walkover"):
        notes.append(f"{walkover} The method is {bundle.method}.")
    key, simulated = digest_of(inputs.key, str(version_number)), home.settings.simulated
    edition = editions.Edition(
        PRODUCT, time.as_of, key, run_id, version_number, bundle.method, " ".join(notes), simulated
    )
    results = tables_of(inputs, bundle.model, home.settings.farms.crs)
    publication = editions.publish(home.warehouse, edition, inputs.load_ids, results)
    if lacks_cases:
        editions.mark_stale(home.warehouse, PRODUCT, time.as_of, CASES_FAILED)
    if publication.is_current:
        registry.promote(version)
    editions.thin_out(
        home.warehouse, PRODUCT, list(results), clock.now() - KEPT_DAILY, publication.edition_id
    )

    for note in notes:
        log.info("%s", note)
    log.info(
        "%s: %s as of %s, by %s: %s farms ranked, %s contacts traced",
        publication.outcome,
        home.label("farm risks"),
        time.as_of,
        bundle.method,
        f"{results[schema.farm_risk_rows]['rank'].count():,}",
        f"{len(results[schema.farm_contact_rows]):,}",
    )
    return publication.edition_id


def tables_of(inputs: Inputs, model: FarmModel, crs: str | None) -> dict[sa.Table, pd.DataFrame]:
    country, window = inputs.epidemic.country, inputs.epidemic.options.window_days
    located, confirmed = places(country, crs), country.confirmed_by(inputs.day)
    recent = confirmed[confirmed["confirmed"] > inputs.day - CASE_DAYS]
    cases = {"farm_id": country.sites[recent["farm"]], "date_confirmed": as_times(recent["confirmed"])}
    return {
        schema.farm_risk_rows: ranked_farms(model, inputs.epidemic, inputs.day).join(located, on="farm_id"),
        schema.farm_case_rows: pd.DataFrame(cases).join(located, on="farm_id"),
        schema.farm_contact_rows: case_contacts(country, inputs.today, window),
        schema.attack_rate_rows: attack_rates(country, inputs.today, window),
    }
