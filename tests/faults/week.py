"""A home with one published week and the next one's file in its inbox, and what must hold of it."""

import multiprocessing
import os

import pandas as pd

from pipelines.collect import collect
from pipelines.products.forecast import weekly
from pipelines.registry import Registry
from tests.support import at, export, load, run, wave

LAST, NEXT = "2025-03-21", "2025-03-28"
RELEASE = pd.concat([wave("2025-03-22").assign(as_of="2025-03-27"), pd.DataFrame({"value": [-1]})]).to_csv(
    index=False
)

# Its children start with the slow imports done, and with none of this process's threads.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(
    [__name__, "pipelines.quality.suites", "mlflow.store.tracking.sqlalchemy_store"]
)


def publish_last_week(home):
    load(home, wave(), known_at="2025-03-20")
    run(home, LAST)
    return home


def deliver(home, text=RELEASE):
    path = home.inbox("ili") / "release.csv"
    path.write_text(text)
    os.utime(path, (0, 0))


def ingest(home):
    collect(home, "ili", "next week", live=False)


def train(home):
    return weekly.train(home, at(NEXT))


def publish(home):
    weekly.publish(home, at(NEXT), train(home), "next week")


def whole_week(home):
    ingest(home)
    publish(home)


def seen_by_readers(home):
    return {
        "ili": export(home, "ili")[["date", "value", "known_at"]].to_csv(),
        "quarantine": export(home, "quarantine")[["line", "reason"]].to_csv(),
        "forecasts": export(home, "forecasts").drop(columns="edition_id").to_csv(),
    }


def outcome(home):
    """All that would differ if anything were lost, doubled or half-published."""
    registry = Registry(home)
    finished = registry.client.search_runs(
        [registry.experiment("forecast")], "attributes.status = 'FINISHED'"
    )
    running = registry.client.search_runs([registry.experiment("forecast")], "attributes.status = 'RUNNING'")
    loads = export(home, "loads")
    return seen_by_readers(home) | {
        "loads": loads[["name", "status"]].values.tolist(),
        "archived": [len(home.archive.get(sha256)) for sha256 in loads["sha256"]],
        "journal": sorted(path.name for path in home.path.glob("archive/journal/*.json")),
        "inbox": [path.name for path in home.inbox("ili").rglob("*")],
        "versions": [(int(each.version), registry.is_whole(each)) for each in registry.versions("forecast")],
        "champion": int(registry.champion("forecast").version),
        "contests": sum("mlflow.parentRunId" not in each.data.tags for each in finished),
        "running": len(running),
    }


def assert_nothing_half_done(home, before, after):
    for view, rows in seen_by_readers(home).items():
        assert rows in (before[view], after[view]), view
