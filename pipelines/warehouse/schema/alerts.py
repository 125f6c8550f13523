"""Alerts and their outbox."""

from sqlalchemy import Boolean, Column, Date, DateTime, ForeignKey, Integer, Table, Text

from pipelines.warehouse.schema.base import metadata

alert_rows = Table(
    "alert_rows",
    metadata,
    Column("id", Integer, primary_key=True),
    *(Column(name, Date, nullable=False) for name in ("as_of", "last_seen")),
    *(Column(name, Text, nullable=False) for name in ("kind", "subject", "message")),
    Column("simulated", Boolean, nullable=False),
)

# The outbox: a row for each alert and each address that was set when it was raised.
deliveries = Table(
    "deliveries",
    metadata,
    Column("alert_id", ForeignKey("alert_rows.id"), primary_key=True),
    Column("channel", Text, primary_key=True),
    Column("tries", Integer, nullable=False),
    Column("problem", Text),
    Column("sent_at", DateTime),
)
