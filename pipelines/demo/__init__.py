"""The weekly run on a seeded, simulated world."""

import datetime as dt
from collections.abc import Iterable
from pathlib import Path

from models.errors import TocsinError
from pipelines import clock
from pipelines.demo import maps
from pipelines.demo.files import simulated_files
from pipelines.home import SETTINGS_FILE, Home
from pipelines.ingest import ingest
from pipelines.launch.runs import run_week
from pipelines.profiles import settings_text
from pipelines.sources.base import RawFile

COVARIATES = "covariates"


def demo_home(path: Path) -> Home:
    if (path.expanduser() / SETTINGS_FILE).exists():
        home = Home(path)
    else:
        home = Home.create(
            path, "# All data in this home is simulated.\nsimulated = true\n\n" + settings_text(None)
        )
    if not home.settings.simulated:
        raise TocsinError(f"{home.path} is a home for real data. Give the demo another folder.")
    return home


def run_demo(path: Path) -> Home:
    home, today = demo_home(path), clock.now().date()
    history, reports = maps.occurrence_files(today)
    if "maps" not in home.settings.model_fields_set:
        home = with_last_weeks_map(home, history, today - dt.timedelta(days=7))
    deliver(home, [*simulated_files(today), ("occurrences", reports)])
    run_week(home, as_of=None)
    return home


def deliver(home: Home, files: Iterable[tuple[str, RawFile]]) -> None:
    for source, file in files:
        (home.inbox(source) / file.name).write_bytes(file.body)


def with_last_weeks_map(home: Home, history: RawFile, day: dt.date) -> Home:
    """This week's reports need an earlier map to be scored against."""
    maps.write_covariates(home.path / COVARIATES)
    with home.settings_file.open("a", encoding="utf-8") as settings:
        settings.write(f'\n[maps]\ncovariates = "{COVARIATES}"\nmembers = 16\n')
    home = Home(home.path)
    ingest(home, "occurrences", history, day)
    run_week(home, day, ["disease_maps"])
    return home
