"""Validated reports and risk maps."""

from sqlalchemy import BigInteger, Column, Date, DateTime, Double, ForeignKey, Index, Integer, Table, Text

from pipelines.warehouse.schema.base import carried_table, metadata

FEATURES = ("suitability", "distance_km", "nearest_km")

# Written once, by the first run that sees the report. One that is moved has a new `spot`.
report_features = Table(
    "report_features",
    metadata,
    Column("spot", Text, primary_key=True),
    Column("seen_on", Date, nullable=False),
    *(Column(name, Double) for name in FEATURES),
)


def shared_occurrence_columns() -> list[Column]:
    return [
        *(Column(name, Text, nullable=False) for name in ("report_id", "disease", "precision", "feed")),
        Column("date", Date, nullable=False),
        *(Column(name, Double) for name in ("longitude", "latitude", "score", *FEATURES)),
        *(Column(name, Text) for name in ("country", "place", "evidence", "url")),
    ]


occurrence_rows = carried_table(
    "occurrence_rows",
    *shared_occurrence_columns(),
    *(Column(name, Text, nullable=False) for name in ("source", "problem", "status")),
    Column("scored_by", Text),
    Column("weight", Double, nullable=False),
    Column("load_id", ForeignKey("loads.id"), nullable=False),
)
Index("ix_occurrence_rows_report_id", occurrence_rows.c.report_id)

queue_rows = carried_table(
    "queue_rows",
    *shared_occurrence_columns(),
    Column("why", Text, nullable=False),
    Column("effect", Double, nullable=False),
    Column("position", Integer, nullable=False),
)

reviewer_rows = carried_table(
    "reviewer_rows",
    Column("reviewer", Text, nullable=False),
    Column("answers", Integer, nullable=False),
    *(Column(name, Double, nullable=False) for name in ("agreement", "weight")),
)

risk_rows = carried_table(
    "risk_rows",
    *(Column(name, Text, nullable=False) for name in ("disease", "country", "unit", "extent")),
    Column("reports", Integer, nullable=False),
    *(Column(name, Double) for name in ("suitability", "uncertainty", "suitable_share")),
    Column("townspeople_at_risk", BigInteger),
)

influence_rows = carried_table(
    "influence_rows",
    *(Column(name, Text, nullable=False) for name in ("disease", "covariate")),
    Column("influence", Double, nullable=False),
)

effect_rows = carried_table(
    "effect_rows",
    *(Column(name, Text, nullable=False) for name in ("disease", "covariate")),
    *(Column(name, Double, nullable=False) for name in ("value", "suitability")),
)

# `outcome`, `geotiff` and `picture` are hashes in the archive. The edition saw nothing after `cutoff`.
map_rows = Table(
    "map_rows",
    metadata,
    Column("edition_id", ForeignKey("editions.id"), primary_key=True),
    Column("disease", Text, primary_key=True),
    Column("cutoff", DateTime, nullable=False),
    *(Column(name, Text) for name in ("outcome", "geotiff", "picture", "model", "stale")),
    *(Column(name, Integer) for name in ("model_version", "scorer_version")),
    *(Column(name, Double) for name in ("block_auc", "population_auc")),
    Column("reports_used", Integer, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("scorer", "message")),
)
