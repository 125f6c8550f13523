import math

import pytest

from pipelines.contest import Candidate, Contest
from pipelines.registry import Registry, Retrain
from pipelines.serving import write_manifest
from tests.support import day


def save(folder):
    write_manifest(folder, "forecast")


def contest_of(save=save, **errors):
    candidates = [
        Candidate(name, name, {"seed": 0}, {"error": error}, save=save) for name, error in errors.items()
    ]
    return Contest(candidates, "error", "last month")


def retrain(registry, as_of="2025-03-21", key="key", trial="weekly", **contest):
    return registry.retrain(Retrain("m", day(as_of), key, "digest", trial), lambda: contest_of(**contest))


@pytest.fixture
def registry(home):
    return Registry(home)


def runs_of(registry):
    return registry.client.search_runs([registry.experiment("m")], order_by=["start_time"])


@pytest.mark.parametrize("rival", [2.0, 3.0, math.nan])
def test_the_baseline_wins_unless_it_is_beaten(rival):
    contest = contest_of(baseline=2.0, rival=rival)
    assert contest.winner.name == "baseline"
    assert "nothing beat" in contest.verdict(contest.winner)


def test_a_retrain_is_one_parent_with_a_child_for_each_method(registry):
    version = retrain(registry, baseline=2.0, good=1.0, poor=3.0)
    parent, *children = runs_of(registry)
    assert (version.run_id, version.tags["method"]) == (parent.info.run_id, "good")
    assert [child.data.tags["verdict"].split(":")[0] for child in children] == ["Lost", "Won", "Lost"]
    for child in children:
        assert child.data.tags["mlflow.parentRunId"] == parent.info.run_id
        assert child.data.metrics["baseline_error"] == 2.0
        assert child.data.params.keys() >= {"seed", "data_digest", "held_out"}


def test_a_task_retried_after_it_registered_adds_no_version_or_run(registry):
    versions = [retrain(registry, baseline=2.0).version for _ in range(2)]
    assert versions[0] == versions[1]
    assert len(runs_of(registry)) == 2


def test_a_task_retried_after_failing_midway_registers_once(registry):
    def full_disk(folder):
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        retrain(registry, save=full_disk, baseline=2.0)
    assert int(retrain(registry, baseline=2.0).version) == 1


def test_neither_an_older_date_nor_a_rerun_unseats_a_champion(registry):
    weekly = retrain(registry, baseline=2.0)
    assert registry.promote(weekly)
    assert not registry.promote(retrain(registry, "2025-03-14", "older", baseline=1.0))
    assert registry.promote(retrain(registry, trial="idea", baseline=2.0, idea=1.0))
    assert not registry.promote(weekly)
    assert registry.promote(retrain(registry, "2025-03-28", "newer", baseline=2.0))
