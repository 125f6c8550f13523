"""The warehouse's tables. Each change here needs a migration, which is also where views are defined."""

from pipelines.warehouse.schema.alerts import alert_rows, deliveries
from pipelines.warehouse.schema.base import metadata
from pipelines.warehouse.schema.events import (
    EVENT_COUNTS,
    REPORT_COUNTS,
    event_report_rows,
    event_rows,
    extractions,
)
from pipelines.warehouse.schema.farms import (
    attack_rate_rows,
    farm_case_rows,
    farm_contact_rows,
    farm_risk_rows,
)
from pipelines.warehouse.schema.forecast import forecast_rows, forecast_score_rows
from pipelines.warehouse.schema.maps import (
    FEATURES,
    effect_rows,
    influence_rows,
    map_rows,
    occurrence_rows,
    queue_rows,
    report_features,
    reviewer_rows,
    risk_rows,
)
from pipelines.warehouse.schema.publishing import edition_loads, editions, stale_products
from pipelines.warehouse.schema.sources import (
    IS_HELD,
    feed_memory,
    feed_progress,
    health_checks,
    load_contents,
    loads,
    observations,
    quarantine,
    record_contents,
    records,
    table_parts,
)
from pipelines.warehouse.schema.wikipedia import (
    revision_changes,
    series_daily_rows,
    series_error_rows,
    series_rows,
    text_pieces,
)

__all__ = [
    "EVENT_COUNTS",
    "FEATURES",
    "IS_HELD",
    "REPORT_COUNTS",
    "alert_rows",
    "attack_rate_rows",
    "deliveries",
    "edition_loads",
    "editions",
    "effect_rows",
    "event_report_rows",
    "event_rows",
    "extractions",
    "farm_case_rows",
    "farm_contact_rows",
    "farm_risk_rows",
    "feed_memory",
    "feed_progress",
    "forecast_rows",
    "forecast_score_rows",
    "health_checks",
    "influence_rows",
    "load_contents",
    "loads",
    "map_rows",
    "metadata",
    "observations",
    "occurrence_rows",
    "quarantine",
    "queue_rows",
    "record_contents",
    "records",
    "report_features",
    "reviewer_rows",
    "revision_changes",
    "risk_rows",
    "series_daily_rows",
    "series_error_rows",
    "series_rows",
    "stale_products",
    "table_parts",
    "text_pieces",
]
