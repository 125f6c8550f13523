"""Outbreak events from the news."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Date, Double, ForeignKey, Integer, Table, Text

from pipelines.warehouse.schema.base import carried_table, metadata

# What one extractor found in each version of a document. Only the extractor in use has rows.
extractions = Table(
    "extractions",
    metadata,
    Column("extractor", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("outbreak", Boolean, nullable=False),
    Column("score", Double, nullable=False),
    Column("events", JSON, nullable=False),
)

EVENT_COUNTS = ["cases", "deaths", "hospitalised"]
REPORT_COUNTS = ["new_cases", "new_deaths", "total_cases", "total_deaths"]


def shared_event_columns() -> list[Column]:
    return [
        Column("event_id", Text, nullable=False),
        *(Column(name, Text) for name in ("disease", "subtype", "host", "country", "place", "precision")),
        *(Column(name, Double) for name in ("latitude", "longitude", "score")),
        *(Column(name, BigInteger) for name in EVENT_COUNTS),
        *(Column(name, Text) for name in ("evidence", "url")),
    ]


event_rows = carried_table(
    "event_rows",
    *shared_event_columns(),
    Column("status", Text, nullable=False),
    *(Column(name, Date, nullable=False) for name in ("first_date", "latest_date")),
    *(Column(name, Integer, nullable=False) for name in ("articles", "stories")),
)

event_report_rows = carried_table(
    "event_report_rows",
    *shared_event_columns(),
    Column("position", Integer, nullable=False),
    Column("date", Date, nullable=False),
    Column("event_date", Date),
    *(Column(name, BigInteger) for name in REPORT_COUNTS),
    Column("is_copy", Boolean, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("source", "document", "document_id", "title")),
    Column("load_id", ForeignKey("loads.id"), nullable=False),
)
