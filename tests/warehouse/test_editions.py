import multiprocessing
import time

import pandas as pd
import sqlalchemy as sa

from pipelines.warehouse.database import Warehouse
from pipelines.warehouse.editions import Edition, mark_stale, publish
from pipelines.warehouse.exports import read_export
from pipelines.warehouse.schema import forecast_rows
from tests.support import day


def publish_value(warehouse, value, as_of="2025-03-21"):
    rows = pd.DataFrame({"horizon": range(4), "value": value}).assign(
        reference_date=pd.Timestamp(as_of),
        target="rate",
        location="HK",
        output_type="quantile",
        output_type_id="0.5",
    )
    edition = Edition("flu", day(as_of), f"digest {value}", "run", 1, "method", "", False)
    return publish(warehouse, edition, [], {forecast_rows: rows})


def shown(warehouse, column="value"):
    return read_export(warehouse, "forecasts")[column].tolist()


def test_the_same_key_adds_nothing_and_a_new_one_replaces_what_is_shown(warehouse):
    assert publish_value(warehouse, 1.0).is_new
    assert not publish_value(warehouse, 1.0).is_new
    assert publish_value(warehouse, 2.0).is_new
    assert shown(warehouse) == [2.0] * 4
    assert not publish_value(warehouse, 1.0).is_new
    assert shown(warehouse) == [1.0] * 4


def test_an_older_date_never_becomes_current(warehouse):
    publish_value(warehouse, 2.0)
    assert not publish_value(warehouse, 1.0, "2025-03-14").is_current
    assert shown(warehouse, "is_current") == [0] * 4 + [1] * 4


def test_a_stale_mark_lasts_until_a_result_as_new_as_the_mark(warehouse):
    publish_value(warehouse, 1.0)
    mark_stale(warehouse, "flu", day("2025-03-14"), "an old replay")
    assert pd.isna(shown(warehouse, "stale")).all()
    mark_stale(warehouse, "flu", day("2025-03-28"), "no release")
    publish_value(warehouse, 1.0)
    assert shown(warehouse, "stale") == ["no release"] * 4
    publish_value(warehouse, 2.0, "2025-03-28")
    assert pd.isna(shown(warehouse, "stale")).all()


def test_a_task_killed_while_publishing_leaves_the_old_result_whole(warehouse, warehouse_url):
    publish_value(warehouse, 1.0)
    processes = multiprocessing.get_context("fork")
    about_to_commit = processes.Event()

    def task():
        own = Warehouse(warehouse_url)
        sa.event.listen(own.engine, "commit", lambda _: (about_to_commit.set(), time.sleep(600)))
        publish_value(own, 2.0)

    process = processes.Process(target=task, daemon=True)
    process.start()
    assert about_to_commit.wait(60)
    assert shown(warehouse) == [1.0] * 4
    process.kill()
    process.join()
    assert shown(warehouse) == [1.0] * 4

    assert publish_value(warehouse, 2.0).is_new
    assert shown(warehouse) == [2.0] * 4
