"""The weekly run as a whole: the demo, the week after it, and start-up."""

import datetime as dt
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.bench import Bench, Figures
from benchmarks.commands import CommandFailed, tocsin
from pipelines import clock
from pipelines.demo import deliver
from pipelines.demo.files import next_weeks_files
from pipelines.home import Home
from pipelines.inbox import SETTLE_SECONDS
from pipelines.launch.environment import airflow_environment

A_WEEK_LATER = Path(__file__).with_name("a_week_later")
VIEWS = ["forecasts", "events", "outbreak_series", "occurrences", "farm_risk"]
REPEATS = 5


def two_weeks(bench: Bench) -> Figures:
    home, today = bench.folder(), clock.now().date()
    demo = tocsin(home, "demo", "--home", home)
    deliver(Home(home), next_weeks_files(today))
    time.sleep(SETTLE_SECONDS)  # A run waits for files that have only just arrived.
    search_path = os.pathsep.join(filter(None, [str(A_WEEK_LATER), os.environ.get("PYTHONPATH")]))
    next_week = tocsin(home, "run", PYTHONPATH=search_path)
    for view in VIEWS:
        newest = pd.read_csv(bench.output(".csv", "export", view, home=home)[0])["as_of"].max()
        if newest < str(today + dt.timedelta(weeks=1)):
            raise CommandFailed(f"The next week's run did not publish {view}.")
    return {"demo": demo, "next_week": next_week}


def start_up(bench: Bench) -> Figures:
    home = Home.create(bench.folder(), "")
    return {
        "help": median(tocsin(home.path, "--help").seconds for _ in range(REPEATS)),
        "parsing": median(parsing_seconds(home) for _ in range(REPEATS)),
    }


def parsing_seconds(home: Home) -> float:
    command = [sys.executable, "-m", "benchmarks.dag_parsing"]
    return float(subprocess.check_output(command, env=airflow_environment(home)).split()[-1])
