"""The faults that concern `tocsin run` itself, and Airflow under it."""

import subprocess

import pytest

from pipelines.status import read_status
from tests.faults import week
from tests.support import TOCSIN, export

pytestmark = pytest.mark.long


def start_run(home):
    command = [TOCSIN, "run", "--as-of", week.NEXT, "--only", "influenza_forecast", "--home", home.path]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def test_after_a_killed_run_two_at_once_take_turns_and_finish_its_work(home, undisturbed):
    week.deliver(week.publish_last_week(home))
    with start_run(home) as killed:
        assert any("release.csv" in line for line in killed.stderr)
        killed.kill()
    week.assert_nothing_half_done(home, *undisturbed)

    runs = [start_run(home), start_run(home)]
    said = "".join(run.communicate()[1] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert (said.count("Waiting for another run"), said.count("Already published")) == (1, 1)
    assert export(home, "forecasts")["edition_id"].nunique() == 2
    assert week.outcome(home) | {"forecasts": None} == undisturbed[1] | {"forecasts": None}
    assert "running" not in {run["state"] for run in read_status(home)["runs"]}
