"""Wikipedia's revisions, and the series read from them."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from pipelines.warehouse.schema.base import carried_table, metadata

# Compressed parts of revisions' texts, each stored once. See pieces.py.
text_pieces = Table(
    "text_pieces",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("piece", LargeBinary, nullable=False),
)

# What a model found changed in the step from one revision to the next, as compressed JSON.
# Only the model in use has rows.
revision_changes = Table(
    "revision_changes",
    metadata,
    Column("model", Text, primary_key=True),
    Column("step", Text, primary_key=True),
    Column("changes", LargeBinary, nullable=False),
)


def shared_series_columns() -> list[Column]:
    return [
        *(Column(name, Text, nullable=False) for name in ("article", "place", "measure", "basis", "origin")),
        *(Column(name, Text) for name in ("disease", "country", "url")),
        Column("revision", BigInteger),
        Column("revised_at", DateTime),
        Column("load_id", ForeignKey("loads.id"), nullable=False),
    ]


series_rows = carried_table(
    "series_rows",
    *shared_series_columns(),
    Column("date", Date, nullable=False),
    Column("value", BigInteger, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("bound", "flag", "article_key")),
    Column("version", Integer, nullable=False),
    Column("known_at", DateTime, nullable=False),
    Column("precision", Text),  # Null for a figure that is no report of an event.
    *(Column(name, Double) for name in ("latitude", "longitude")),
)

series_daily_rows = carried_table(
    "series_daily_rows",
    *shared_series_columns(),
    Column("date", Date, nullable=False),
    Column("value", Double, nullable=False),
    Column("bound", Text, nullable=False),
    Column("interpolated", Boolean, nullable=False),
)

series_error_rows = carried_table(
    "series_error_rows",
    *shared_series_columns(),
    Column("days", Integer, nullable=False),
    Column("rmse", Double, nullable=False),
)
