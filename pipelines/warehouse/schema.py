"""The warehouse's tables. Each change here needs a migration, which is also where views are defined."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()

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
)

# A load's rows as they passed the gate, in Parquet. `observations` keeps only what each load changed,
# and is worked out again from these when an earlier load is added or retracted.
load_contents = Table(
    "load_contents",
    metadata,
    Column("load_id", ForeignKey("loads.id"), primary_key=True),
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
)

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


def carried_table(name: str, *columns: Column) -> Table:
    """For a result that mostly repeats the last. A row is in each edition from its own until `ended_by`."""
    return Table(
        name,
        metadata,
        Column("edition_id", ForeignKey("editions.id"), primary_key=True),
        Column("fingerprint", BigInteger, primary_key=True),
        Column("ended_by", ForeignKey("editions.id")),
        *columns,
    )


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
