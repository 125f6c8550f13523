import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from models.errors import TocsinError
from pipelines.products.forecast import weekly
from pipelines.quality.health import record_health
from pipelines.status import read_status
from pipelines.warehouse.database import VERSION_TABLE, Warehouse
from pipelines.warehouse.exports import EXPORTS, read_export
from pipelines.warehouse.schema import metadata
from tests.support import QUICK_SETTINGS, at, export, load, wave


def test_the_migrations_build_the_schema(warehouse):
    with warehouse.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=VERSION_TABLE), metadata) == []


def test_every_export_of_an_empty_warehouse_has_its_columns(warehouse):
    for name in EXPORTS:
        table = read_export(warehouse, name)
        assert len(table) == 0
        assert len(table.columns) > 1


def test_a_newer_warehouse_is_refused(warehouse, warehouse_url):
    with warehouse.writing() as connection:
        connection.exec_driver_sql("UPDATE tocsin_version SET version_num = '9999'")
    with pytest.raises(TocsinError, match="newer Tocsin"):
        Warehouse(warehouse_url)


def test_a_whole_week_runs_on_either_database(make_home, warehouse_url):
    home = make_home(f"{QUICK_SETTINGS}\n[storage]\nwarehouse = '{warehouse_url}'")
    series = wave()
    series.loc[3, "value"] = -1
    load(home, series)
    time = at("2025-03-21")
    record_health(home, "influenza_forecast", time, "run")
    weekly.publish(home, time, weekly.train(home, time), "run")

    assert len(export(home, "forecasts").query("output_type == 'quantile'")) == 4 * 23
    assert export(home, "source_health")[["status", "quarantined"]].values.tolist() == [["fresh", 1]]
    assert [edition["model_version"] for edition in read_status(home)["published"]] == [1]
