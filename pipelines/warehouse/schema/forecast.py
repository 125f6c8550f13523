"""Forecasts and their scores."""

from sqlalchemy import JSON, Column, Date, Double, ForeignKey, Integer, Table, Text

from pipelines.warehouse.schema.base import metadata

forecast_rows = Table(
    "forecast_rows",
    metadata,
    Column("edition_id", ForeignKey("editions.id"), nullable=False, index=True),
    Column("reference_date", Date, nullable=False),
    Column("target", Text, nullable=False),
    Column("horizon", Integer),
    Column("target_end_date", Date),
    Column("location", Text, nullable=False),
    Column("output_type", Text, nullable=False),
    Column("output_type_id", Text, nullable=False),
    Column("value", Double, nullable=False),
)

# Written with its edition, and scored whenever `observed` is no longer the truth. Each row holds the
# quantiles that it is scored from, so that a revision never reads a whole edition back.
forecast_score_rows = Table(
    "forecast_score_rows",
    metadata,
    Column("edition_id", ForeignKey("editions.id"), primary_key=True),
    Column("location", Text, primary_key=True),
    Column("horizon", Integer, primary_key=True),
    Column("reference_date", Date, nullable=False),
    Column("target", Text, nullable=False),
    Column("target_end_date", Date, nullable=False),
    Column("observed", Double),
    Column("median", Double),
    Column("wis", Double),
    Column("dispersion", Double),
    Column("overprediction", Double),
    Column("underprediction", Double),
    Column("coverage_50", Double),
    Column("coverage_95", Double),
    Column("baseline_wis", Double),
    Column("quantiles", JSON, nullable=False),
    Column("baseline_quantiles", JSON, nullable=False),
)
