"""The editions of every product."""

from sqlalchemy import Boolean, Column, Date, DateTime, ForeignKey, Integer, Table, Text, UniqueConstraint

from pipelines.warehouse.schema.base import metadata

editions = Table(
    "editions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("product", Text, nullable=False),
    Column("as_of", Date, nullable=False),
    Column("digest", Text, nullable=False),
    Column("shown", Boolean, nullable=False),
    Column("run_id", Text, nullable=False),
    Column("model_version", Integer, nullable=False),
    Column("method", Text, nullable=False),
    Column("notes", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("published_at", DateTime, nullable=False),
    UniqueConstraint("product", "as_of", "digest", name="one_edition_a_key"),
)

edition_loads = Table(
    "edition_loads",
    metadata,
    Column("edition_id", ForeignKey("editions.id"), primary_key=True),
    Column("load_id", ForeignKey("loads.id"), primary_key=True),
)

stale_products = Table(
    "stale_products",
    metadata,
    Column("product", Text, primary_key=True),
    Column("as_of", Date, nullable=False),
    Column("reason", Text, nullable=False),
)
