"""What `tocsin export` can print."""

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from models.known import FACT_KEY
from pipelines.sources import SOURCES
from pipelines.warehouse import schema
from pipelines.warehouse.database import Warehouse, read_frame
from pipelines.warehouse.facts import read_releases

# Each view with the columns that order it.
VIEWS = {
    "forecasts": ["as_of", "target", "location", "output_type", "horizon", "output_type_id"],
    "forecast_scores": ["as_of", "target", "location", "horizon"],
    "source_health": ["as_of", "source", "location", "variable"],
}
RECORDS = {"loads": schema.loads, "quarantine": schema.quarantine, "edition_loads": schema.edition_loads}
EXPORTS = [*VIEWS, *SOURCES, *RECORDS]


def read_view(connection: sa.Connection, name: str, **wanted: int) -> pd.DataFrame:
    view = sa.Table(name, sa.MetaData(), autoload_with=connection)
    rows = read_frame(connection, sa.select(view).filter_by(**wanted))
    if "horizon" in rows:
        rows = rows.astype({"horizon": "Int64"})
    return rows.sort_values(VIEWS[name], ignore_index=True)


def read_current(warehouse: Warehouse, name: str) -> pd.DataFrame:
    with warehouse.reading() as connection:
        return read_view(connection, name, is_current=1)


def read_export(warehouse: Warehouse, name: str) -> pd.DataFrame:
    with warehouse.reading() as connection:
        if name in VIEWS:
            return read_view(connection, name)
        if name in SOURCES:
            columns = [*FACT_KEY, "days", "value", "known_at", "known_at_estimated", "load_id"]
            return read_releases(connection, name)[columns]
        if name in RECORDS:
            return read_frame(connection, sa.select(RECORDS[name]).order_by(*RECORDS[name].primary_key))
    raise TocsinError(f"There is no view '{name}'. Choose from: {', '.join(EXPORTS)}.")
