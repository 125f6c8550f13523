"""A year of live weekly runs in one home, to see whether a week takes longer as the home fills.

Start-up would take most of the time and hide any growth, so one process calls what the DAGs' tasks call.
"""

import datetime as dt
import logging
import os
import time
from collections.abc import Callable, Iterator
from unittest.mock import patch

import pandas as pd

from benchmarks.bench import Bench, Figures
from benchmarks.steady_world import SteadyWorld
from benchmarks.tables import print_table
from pipelines import clock
from pipelines.clock import RunTime
from pipelines.collect import collect
from pipelines.garbage import collect_garbage_seldom
from pipelines.home import Home
from pipelines.products.bulletin import outbox
from pipelines.products.events import training as event_training
from pipelines.products.events import weekly as event_weekly
from pipelines.products.farms import publishing as farm_publishing
from pipelines.products.farms import training as farm_training
from pipelines.products.forecast import weekly as forecast_weekly
from pipelines.products.forecast.scores import update_scores
from pipelines.products.maps import weekly as map_weekly
from pipelines.products.maps.modelling import model_disease
from pipelines.products.maps.plan import diseases_to_model
from pipelines.products.wikipedia import changes, model, plots
from pipelines.products.wikipedia import weekly as wikipedia_weekly
from pipelines.quality.health import record_health
from pipelines.sources import SOURCES
from pipelines.status import read_status
from pipelines.web.bulletin.page import write_bulletin

log = logging.getLogger(__name__)

WEEKS, QUARTER = 52, 13
# The models are the quickest, since their fits would only add the same to every week.
SETTINGS = """simulated = true
[forecast]
models = ["persistence"]
contest_weeks = 4
error_weeks = 4
[farms]
network_epochs = 5
[maps]
members = 2
trees = 5
covariates = '{covariates}'
"""


def loads(home: Home, run: str) -> None:
    for source in SOURCES:
        if any(home.inbox(source).iterdir()):
            collect(home, source, run, live=True)


def begin(home: Home, product: str, run: str) -> RunTime:
    record_health(home, product, cutoff := RunTime.freeze(None), run)
    return cutoff


def forecast(home: Home, run: str) -> None:
    cutoff = begin(home, "influenza_forecast", run)
    forecast_weekly.publish(home, cutoff, forecast_weekly.train(home, cutoff), run)
    update_scores(home.warehouse)


def events(home: Home, run: str) -> None:
    cutoff = begin(home, "events", run)
    version = event_training.train(home, cutoff)
    reader = model.load_model(home, version)
    for article in changes.unread_articles(home.warehouse, cutoff, reader.digest):
        changes.read_new(home.warehouse, cutoff, reader, article)
    plots.log_errors(home, wikipedia_weekly.publish(home, cutoff, reader, run))
    event_weekly.publish(home, cutoff, version, event_training.load_extractor(home, version), run)


def maps(home: Home, run: str) -> None:
    cutoff = begin(home, "maps", run)
    outcomes = {disease: model_disease(home, cutoff, disease) for disease in diseases_to_model(home, cutoff)}
    map_weekly.publish(home, cutoff, outcomes, run)


def farms(home: Home, run: str) -> None:
    cutoff = begin(home, "farms", run)
    farm_publishing.publish(home, cutoff, farm_training.train(home, cutoff, with_contest=False), run)


def bulletin(home: Home, _run: str) -> None:
    outbox.raise_alerts(home)
    write_bulletin(home, clock.now().date())
    read_status(home)


STEPS: list[Callable[[Home, str], None]] = [loads, forecast, events, maps, farms, bulletin]


def run_week(home: Home, world: SteadyWorld, week: int) -> Iterator[tuple[str, float]]:
    """Yield each step's CPU seconds, and then the totals."""
    for source, name, text in world.files(week):
        path = home.inbox(source) / name
        path.write_text(text, encoding="utf-8")
        os.utime(path, (0, 0))  # A run waits for files that have only just arrived.
    real_now, start, cpu_start = clock.now, time.perf_counter(), time.process_time()
    shift = dt.datetime.combine(world.day(week), dt.time(6)) - real_now()
    with patch.object(clock, "now", lambda: real_now() + shift):
        for step in STEPS:
            before = time.process_time()
            step(home, f"week {week}")
            yield step.__name__.capitalize(), time.process_time() - before
    yield "CPU seconds", time.process_time() - cpu_start
    yield "Seconds", time.perf_counter() - start
    yield "Home, MB", sum(path.stat().st_size for path in home.path.rglob("*")) / 1e6


def weeks(bench: Bench) -> Figures:
    """Prints its own table."""
    bench.require_named("year")
    collect_garbage_seldom()
    world = SteadyWorld(bench.folder(), clock.now().date() - dt.timedelta(weeks=WEEKS), WEEKS)
    home = Home.create(bench.folder(), SETTINGS.format(covariates=world.folder / "covariates"))
    found = []
    for week in range(WEEKS + 1):
        found.append(dict(run_week(home, world, week)))
        log.info("Week %d: %s", week, ", ".join(f"{name} {value:.2f}" for name, value in found[-1].items()))
    by_quarter = pd.DataFrame(found[1:]).groupby(lambda row: row // QUARTER + 1)
    table = by_quarter.mean().assign(**{"Home, MB": by_quarter["Home, MB"].last()})
    print("### A simulated year: the mean week of each quarter, with each step's CPU seconds\n")
    print_table(
        ["Quarter", *table], [[str(n), *(f"{value:.1f}" for value in row)] for n, row in table.iterrows()]
    )
    cpu = table["CPU seconds"]
    return {"over_first": cpu[4] / cpu[1], "over_second": cpu[4] / cpu[2]}
