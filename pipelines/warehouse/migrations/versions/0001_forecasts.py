"""Loads, observations, health checks and forecasts."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

FORECASTS = """
CREATE VIEW forecasts AS
SELECT e.as_of, r.reference_date, r.target, r.horizon, r.target_end_date, r.location,
       r.output_type, r.output_type_id, r.value,
       CASE WHEN e.as_of = newest.as_of THEN 1 ELSE 0 END AS is_current,
       stale.reason AS stale, e.simulated, e.method, e.model_version, e.run_id, r.edition_id, e.notes
FROM forecast_rows r
JOIN editions e ON e.id = r.edition_id AND e.shown
JOIN (SELECT product, MAX(as_of) AS as_of FROM editions GROUP BY product) newest ON newest.product = e.product
LEFT JOIN stale_products stale ON stale.product = e.product AND e.as_of = newest.as_of
"""

FORECAST_SCORES = """
CREATE VIEW forecast_scores AS
SELECT e.as_of, s.reference_date, s.target, s.horizon, s.target_end_date, s.location, s.observed, s.median,
       s.wis, s.dispersion, s.overprediction, s.underprediction, s.coverage_50, s.coverage_95, s.baseline_wis,
       1 - s.wis / NULLIF(s.baseline_wis, 0) AS skill,
       e.simulated, e.method, e.model_version, e.run_id, s.edition_id
FROM forecast_score_rows s
JOIN editions e ON e.id = s.edition_id AND e.shown
WHERE s.observed IS NOT NULL
"""

SOURCE_HEALTH = """
CREATE VIEW source_health AS
SELECT as_of, source, location, variable, status, latest_date, gaps, jumps, quarantined, detail,
       CASE WHEN as_of = (SELECT MAX(as_of) FROM health_checks) THEN 1 ELSE 0 END AS is_current,
       simulated, run_id
FROM health_checks
"""


def upgrade() -> None:
    op.create_table(
        "editions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("product", sa.Text(), nullable=False),
        sa.Column("as_of", sa.Date(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("shown", sa.Boolean(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("model_version", sa.Integer(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("published_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("product", "as_of", "digest", name="one_edition_a_key"),
    )
    op.create_table(
        "feed_progress",
        sa.Column("feed", sa.Text(), nullable=False),
        sa.Column("options_digest", sa.Text(), nullable=False),
        sa.Column("delivered_through", sa.Date(), nullable=True),
        sa.PrimaryKeyConstraint("feed"),
    )
    op.create_table(
        "health_checks",
        sa.Column("as_of", sa.Date(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("variable", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("latest_date", sa.Date(), nullable=True),
        sa.Column("gaps", sa.Integer(), nullable=False),
        sa.Column("jumps", sa.Integer(), nullable=False),
        sa.Column("quarantined", sa.Integer(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("as_of", "source", "location", "variable"),
    )
    op.create_table(
        "loads",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("feed", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=True),
        sa.Column("run_id", sa.Text(), nullable=True),
        sa.Column("arrived_at", sa.DateTime(), nullable=False),
        sa.Column("stated_known_at", sa.Date(), nullable=True),
        sa.Column("known_from", sa.DateTime(), nullable=True),
        sa.Column("known_through", sa.DateTime(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=True),
        sa.Column("variables", sa.JSON(), nullable=True),
        sa.Column("locations", sa.JSON(), nullable=True),
        sa.Column("first_date", sa.Date(), nullable=True),
        sa.Column("last_date", sa.Date(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_loads_sha256"), "loads", ["sha256"], unique=False)
    op.create_table(
        "stale_products",
        sa.Column("product", sa.Text(), nullable=False),
        sa.Column("as_of", sa.Date(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("product"),
    )
    op.create_table(
        "edition_loads",
        sa.Column("edition_id", sa.Integer(), nullable=False),
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["edition_id"],
            ["editions.id"],
        ),
        sa.ForeignKeyConstraint(
            ["load_id"],
            ["loads.id"],
        ),
        sa.PrimaryKeyConstraint("edition_id", "load_id"),
    )
    op.create_table(
        "forecast_rows",
        sa.Column("edition_id", sa.Integer(), nullable=False),
        sa.Column("reference_date", sa.Date(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("horizon", sa.Integer(), nullable=True),
        sa.Column("target_end_date", sa.Date(), nullable=True),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("output_type", sa.Text(), nullable=False),
        sa.Column("output_type_id", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["edition_id"],
            ["editions.id"],
        ),
    )
    op.create_index(op.f("ix_forecast_rows_edition_id"), "forecast_rows", ["edition_id"], unique=False)
    op.create_table(
        "forecast_score_rows",
        sa.Column("edition_id", sa.Integer(), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("horizon", sa.Integer(), nullable=False),
        sa.Column("reference_date", sa.Date(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("target_end_date", sa.Date(), nullable=False),
        sa.Column("observed", sa.Double(), nullable=True),
        sa.Column("median", sa.Double(), nullable=True),
        sa.Column("wis", sa.Double(), nullable=True),
        sa.Column("dispersion", sa.Double(), nullable=True),
        sa.Column("overprediction", sa.Double(), nullable=True),
        sa.Column("underprediction", sa.Double(), nullable=True),
        sa.Column("coverage_50", sa.Double(), nullable=True),
        sa.Column("coverage_95", sa.Double(), nullable=True),
        sa.Column("baseline_wis", sa.Double(), nullable=True),
        sa.Column("quantiles", sa.JSON(), nullable=False),
        sa.Column("baseline_quantiles", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["edition_id"],
            ["editions.id"],
        ),
        sa.PrimaryKeyConstraint("edition_id", "location", "horizon"),
    )
    op.create_table(
        "load_contents",
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("parquet", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["load_id"],
            ["loads.id"],
        ),
        sa.PrimaryKeyConstraint("load_id"),
    )
    op.create_table(
        "observations",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("variable", sa.Text(), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("known_at", sa.DateTime(), nullable=False),
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("days", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("known_at_estimated", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["load_id"],
            ["loads.id"],
        ),
        sa.PrimaryKeyConstraint("source", "variable", "location", "date", "known_at", "load_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "quarantine",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("line", sa.Integer(), nullable=True),
        sa.Column("location", sa.Text(), nullable=True),
        sa.Column("variable", sa.Text(), nullable=True),
        sa.Column("date", sa.Text(), nullable=True),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["load_id"],
            ["loads.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_quarantine_load_id"), "quarantine", ["load_id"], unique=False)
    op.execute(FORECASTS)
    op.execute(FORECAST_SCORES)
    op.execute(SOURCE_HEALTH)
