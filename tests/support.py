"""Small inputs, and ways to look at a home, that many tests share."""

import datetime as dt
import io
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from typer.testing import CliRunner

from pipelines.cli import app
from pipelines.clock import RunTime
from pipelines.ingest import ingest
from pipelines.products.forecast import weekly
from pipelines.registry import Registry
from pipelines.sources.base import RawFile
from pipelines.warehouse.exports import read_export

QUICK_SETTINGS = """
[forecast]
models = ["persistence", "lasso"]
contest_weeks = 6
error_weeks = 6
"""
TOCSIN = str(Path(sys.executable).with_name("tocsin"))


def day(text):
    return dt.date.fromisoformat(text)


def at(text):
    return RunTime.freeze(day(text))


def wave(end="2025-03-15", weeks=130):
    """A smooth yearly wave, which a regression follows far better than persistence does."""
    dates = pd.date_range(end=end, periods=weeks, freq="7D")
    phase = 2 * np.pi * dates.day_of_year.to_numpy() / 365.25
    return pd.DataFrame({"date": dates, "value": np.exp(2 + np.sin(phase)).round(2)})


def as_file(table, name="table.csv"):
    return RawFile(name, (table if isinstance(table, str) else table.to_csv(index=False)).encode())


def load(home, table, source="ili", known_at=None):
    return ingest(home, source, as_file(table), known_at and day(known_at))


def export(home, name):
    return read_export(home.warehouse, name)


def revised(series):
    return series.assign(value=series["value"].mask(series.index == len(series) - 1, 9.0))


def run(home, as_of="2025-03-21"):
    """Train and publish without Airflow, and return that date's rows of `forecasts`."""
    weekly.publish(home, at(as_of), weekly.train(home, at(as_of)), f"run {as_of}")
    forecasts = export(home, "forecasts")
    return forecasts[forecasts["as_of"] == as_of].reset_index(drop=True)


def champion(home):
    return int(Registry(home).champion("forecast").version)


def command(*arguments):
    """Run `tocsin` in this process."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def table_of(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype={"location": str})


def tocsin(home_path, *arguments, succeeds=True):
    done = subprocess.run(
        [TOCSIN, *map(str, arguments)],
        env=os.environ | {"TOCSIN_HOME": str(home_path)},
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == succeeds, done.stderr
    return done


def exported(home_path, view):
    return pd.read_csv(io.StringIO(tocsin(home_path, "export", view).stdout))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def free_ports():
    return f"[server]\nairflow_port = {free_port()}\nmlflow_port = {free_port()}\n"


@contextmanager
def servers(home):
    """Yield the process of `tocsin up`, once it is."""
    with subprocess.Popen([TOCSIN, "up", "--home", home.path], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "Tocsin is up" in process.stdout.readline()
            yield process
        finally:
            process.terminate()
