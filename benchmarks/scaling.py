"""Every command and DAG on simulated inputs: a tenth of the usual size, that size, and ten times it."""

import datetime as dt
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import pandas as pd

from benchmarks.bench import Bench, Figures
from benchmarks.commands import Cost, tocsin
from benchmarks.simulated import Inputs
from benchmarks.tables import print_table
from pipelines import clock
from pipelines.home import SETTINGS_FILE, Home
from pipelines.launch import WEEKLY_DAGS
from pipelines.launch.environment import HOST, prepare_airflow

log = logging.getLogger(__name__)

SCALES = {"Small": 0.1, "Usual": 1, "Tenfold": 10}
IMPORTED = ["ili", "weather", "trends", "news", "wikipedia", "occurrences", "farms", "farm-cases", "visits"]
# Left alone, the contest would drop its slowest models as the places grow in number.
SETTINGS = 'simulated = true\n[forecast]\nmodels = ["persistence", "ensemble"]\n'
BACKTEST_WEEKS = 8


def file_commands(files: dict[str, Path], today: dt.date) -> Iterator[tuple[str, list[str | Path]]]:
    """Yield the suffix of each command's output, and its arguments."""
    last = pd.read_csv(files["ili"], parse_dates=["date"])["date"].max().date()
    yield ".csv", ["forecast", files["ili"]]
    first = last - dt.timedelta(weeks=BACKTEST_WEEKS - 1)
    yield ".csv", ["backtest", files["ili"], f"--from={first}", f"--to={last}"]
    yield ".jsonl", ["extract", files["news"]]
    yield ".csv", ["wiki", files["wikipedia"]]
    yield ".tif", ["map", files["occurrences"], "--covariates", files["covariates"]]
    yield ".csv", ["trace", files["moves"], "--days=90"]
    records = [f"--{name.removeprefix('farm-')}={files[name]}" for name in ("farms", "farm-cases", "visits")]
    yield ".csv", ["farm-risk", *records, f"--as-of={today}"]


@contextmanager
def served(file: Path) -> Iterator[str]:
    with HTTPServer((HOST, 0), partial(SimpleHTTPRequestHandler, directory=str(file.parent))) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}/{file.name}"
        finally:
            server.shutdown()


def costs_at(bench: Bench, scale: float, home: Path) -> Iterator[tuple[str, Cost]]:
    today = clock.now().date()
    files = Inputs(bench.folder(), scale, today).write()
    for suffix, arguments in file_commands(files, today):
        shutil.rmtree(home / "cache", ignore_errors=True)  # No command is spared the fits of another.
        yield str(arguments[0]), bench.output(suffix, *arguments, home=home)[1]
    for source in IMPORTED:
        yield f"import {source}", tocsin(home, "import", source, files[source])
    settings = f"{SETTINGS}[maps]\ncovariates = '{files['covariates']}'\n"
    (home / SETTINGS_FILE).write_text(settings, encoding="utf-8")
    for dag in WEEKLY_DAGS:
        yield f"run --only {dag}", tocsin(home, "run", "--only", dag)
    with served(files["feed"]) as url:
        # With no articles to fetch, the feed's links are never followed.
        feed = f"[feeds.rss]\nurls = ['{url}']\nmax_articles = 0\n"
        (home / SETTINGS_FILE).write_text(settings + feed, encoding="utf-8")
        yield "run --only poll_feeds", tocsin(home, "run", "--only", "poll_feeds")
    yield "export forecasts", bench.output(".csv", "export", "forecasts", home=home)[1]
    yield "status", tocsin(home, "status")


def cell(figures: Iterable[float]) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)


def growth(bench: Bench) -> Figures:
    """Prints its own table."""
    bench.require_named("scaling")
    home, prepared = bench.folder(), bench.folder() / "prepared"
    # What is done once for a home would hide the growth of the command that happened to do it.
    prepare_airflow(Home.create(home, SETTINGS))
    tocsin(home, "train", "news")
    shutil.copytree(home, prepared)
    costs: dict[str, list[Cost]] = {}
    for size, scale in SCALES.items():
        # MLflow stores absolute paths, so each copy has to stand where the first home did.
        shutil.rmtree(home)
        shutil.copytree(prepared, home)
        for name, cost in costs_at(bench, scale, home):
            log.info("%s, %s: %s, %.1f CPU seconds", size, name, cost, cost.cpu_seconds)
            costs.setdefault(name, []).append(cost)
    ratios = {
        name: [more / less for more, less in zip(astuple(tenfold), astuple(usual), strict=True)]
        for name, (_, usual, tenfold) in costs.items()
    }
    print("### Scaling, on simulated inputs: seconds / CPU seconds / GB\n")
    print_table(
        ["Command", *SCALES, "Tenfold ÷ usual"],
        [[f"`{name}`", *map(cell, [*map(astuple, costs[name]), ratios[name]])] for name in costs],
    )
    times, _, memories = zip(*ratios.values(), strict=True)
    return {"time": max(times), "memory": max(memories)}
