"""Loads, what they hold, and their checks."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
)

from pipelines.warehouse.schema.base import metadata

loads = Table(
    "loads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("source", Text, nullable=False),
    Column("feed", Text),
    Column("name", Text, nullable=False),
    Column("sha256", Text, index=True),
    Column("run_id", Text),
    Column("arrived_at", DateTime, nullable=False),
    Column("stated_known_at", Date),
    Column("known_from", DateTime),
    Column("known_through", DateTime),
    Column("status", Text, nullable=False),  # stored, retracted, rejected, or failed for a download
    Column("message", Text),
    Column("variables", JSON),
    Column("locations", JSON),
    Column("first_date", Date),
    Column("last_date", Date),
    # How the file was read, and for a retracted load the newest load at that time. A rebuild needs these.
    Column("batch_start", DateTime),
    Column("variable", Text),
    Column("options", JSON),
    Column("released_from", Integer),
    Column("retracted_after", Integer),
    Column("in_journal", Boolean, nullable=False, server_default=false(), index=True),
)

# A load's rows as they passed the gate, in Parquet. `observations` keeps only what each load changed,
# and is worked out again from these when an earlier load is added or retracted.
load_contents = Table(
    "load_contents",
    metadata,
    Column("load_id", ForeignKey("loads.id"), primary_key=True),
    Column("parquet", LargeBinary, nullable=False),
)

# What each load of a table source changed, in Parquet: one part, or one a day if it is `daily`.
table_parts = Table(
    "table_parts",
    metadata,
    Column("load_id", ForeignKey("loads.id"), primary_key=True),
    Column("first_date", Date, primary_key=True),
    Column("last_date", Date, nullable=False),
    Column("known_from", DateTime, nullable=False),
    Column("parquet", LargeBinary, nullable=False),
)

# How far a feed has delivered without a failure. With new options, such as a search term, it starts over.
feed_progress = Table(
    "feed_progress",
    metadata,
    Column("feed", Text, primary_key=True),
    Column("options_digest", Text, nullable=False),
    Column("delivered_through", Date),
)

# What feeds have to remember between visits, such as the links that they have followed.
feed_memory = Table(
    "feed_memory",
    metadata,
    Column("key", Text, primary_key=True),
    Column("note", JSON, nullable=False),
)

# A row each time that a load states a record, so that retracting one load leaves the others' word standing.
records = Table(
    "records",
    metadata,
    Column("source", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("load_id", ForeignKey("loads.id"), primary_key=True),
    Column("id", Text, nullable=False),
    Column("date", Date),
    Column("known_at", DateTime, nullable=False),
    Column("digest", ForeignKey("record_contents.digest"), nullable=False),
    Index("ix_records_id", "source", "id"),
)

record_contents = Table(
    "record_contents",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("content", JSON, nullable=False),
)

observations = Table(
    "observations",
    metadata,
    Column("source", Text, primary_key=True),
    Column("variable", Text, primary_key=True),
    Column("location", Text, primary_key=True),
    Column("date", Date, primary_key=True),
    Column("known_at", DateTime, primary_key=True),
    Column("load_id", ForeignKey("loads.id"), primary_key=True),
    Column("days", Integer, nullable=False),
    Column("value", Double, nullable=False),
    Column("known_at_estimated", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

quarantine = Table(
    "quarantine",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("load_id", ForeignKey("loads.id"), nullable=False, index=True),
    Column("line", Integer),
    Column("location", Text),
    Column("variable", Text),
    Column("date", Text),
    Column("value", Double),
    Column("reason", Text, nullable=False),
    Column("released_by", Integer),
)
IS_HELD = quarantine.c.released_by.is_(None)

health_checks = Table(
    "health_checks",
    metadata,
    Column("as_of", Date, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("location", Text, primary_key=True),
    Column("variable", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("latest_date", Date),
    Column("gaps", Integer, nullable=False),
    Column("jumps", Integer, nullable=False),
    Column("quarantined", Integer, nullable=False),
    Column("detail", Text, nullable=False),
    Column("run_id", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("product", Text, nullable=False, server_default="influenza_forecast"),
)
