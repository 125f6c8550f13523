"""What `tocsin export` can print."""

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from pipelines.sources import SOURCES
from pipelines.stores import store_of
from pipelines.warehouse import schema
from pipelines.warehouse.database import Warehouse, read_frame

SERIES = ["as_of", "article", "place", "measure", "basis", "origin"]
# Each view with the columns that order it.
VIEWS = {
    "forecasts": ["as_of", "target", "location", "output_type", "horizon", "output_type_id"],
    "forecast_scores": ["as_of", "target", "location", "horizon"],
    "events": ["as_of", "latest_date", "event_id"],
    "event_reports": ["as_of", "event_id", "position"],
    "outbreak_series": [*SERIES, "date"],
    "outbreak_series_history": [*SERIES, "date", "version", "value"],
    "outbreak_series_daily": [*SERIES, "date"],
    "outbreak_series_errors": [*SERIES, "revised_at", "revision"],
    "occurrences": ["as_of", "disease", "date", "report_id"],
    "review_queue": ["as_of", "position"],
    "reviewers": ["as_of", "reviewer"],
    "risk_maps": ["as_of", "disease", "country", "unit"],
    "risk_map_files": ["as_of", "disease"],
    "risk_map_influence": ["as_of", "disease", "covariate"],
    "risk_map_effects": ["as_of", "disease", "covariate", "value"],
    "farm_risk": ["as_of", "rank", "farm_id"],
    "farm_cases": ["as_of", "date_confirmed", "farm_id"],
    "farm_contacts": ["as_of", "farm_id", "direction", "contact_time", "contact_id", "vehicle_id"],
    "attack_rates": ["as_of", "purpose"],
    "alerts": ["as_of", "alert_id"],
    "publications": ["as_of", "product"],
    "source_health": ["as_of", "source", "location", "variable"],
}
NULLABLE_INTEGERS = ["horizon", "revision", *schema.EVENT_COUNTS, *schema.REPORT_COUNTS]
NULLABLE_INTEGERS += ["model_version", "scorer_version", "townspeople_at_risk", "rank"]
INPUTS = {f"imported_{name}" if name in VIEWS else name: name for name in SOURCES}
RECORDS = {"loads": schema.loads, "quarantine": schema.quarantine, "edition_loads": schema.edition_loads}
FOR_REBUILDS = set(
    schema.loads.c["batch_start", "variable", "options", "released_from", "retracted_after", "in_journal"]
)
EXPORTS = [*VIEWS, *INPUTS, *RECORDS]


def read_view(connection: sa.Connection, name: str, *conditions: str, **wanted: object) -> pd.DataFrame:
    """`conditions` are SQL."""
    view = sa.Table(name, sa.MetaData(), autoload_with=connection)
    rows = read_frame(connection, sa.select(view).filter_by(**wanted).where(*map(sa.text, conditions)))
    rows = rows.astype({column: "Int64" for column in NULLABLE_INTEGERS if column in rows})
    return rows.sort_values(VIEWS[name], ignore_index=True)


def read_current(warehouse: Warehouse, name: str) -> pd.DataFrame:
    if name not in VIEWS:
        raise TocsinError(f"Only these views have a current date: {', '.join(VIEWS)}.")
    with warehouse.reading() as connection:
        return read_view(connection, name, is_current=1)


def read_export(warehouse: Warehouse, name: str) -> pd.DataFrame:
    with warehouse.reading() as connection:
        if name in VIEWS:
            return read_view(connection, name)
        if name in INPUTS:
            return store_of(INPUTS[name]).export(connection, INPUTS[name])
        if name in RECORDS:
            shown = [column for column in RECORDS[name].c if column not in FOR_REBUILDS]
            rows = read_frame(connection, sa.select(*shown).order_by(*RECORDS[name].primary_key))
            return rows.astype({"released_by": "Int64"} if "released_by" in rows else {})
    raise TocsinError(f"There is no view '{name}'. Choose from: {', '.join(EXPORTS)}.")
