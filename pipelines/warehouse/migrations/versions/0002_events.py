"""Records such as articles and labels, and the events found in them."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

EDITION_COLUMNS = """
       CASE WHEN e.as_of = (SELECT MAX(as_of) FROM editions WHERE product = 'events') THEN 1 ELSE 0 END
           AS is_current,
       e.simulated, e.method, e.model_version, e.run_id, e.id AS edition_id"""
ITS_EDITIONS = """
JOIN editions e ON e.product = 'events' AND e.shown
     AND e.id >= r.edition_id AND (r.ended_by IS NULL OR e.id < r.ended_by)"""

EVENTS = f"""
CREATE VIEW events AS
SELECT e.as_of, r.event_id, r.status, r.disease, r.subtype, r.host, r.country, r.place, r."precision",
       r.latitude, r.longitude, r.first_date, r.latest_date, r.cases, r.deaths, r.hospitalised,
       r.articles, r.stories, r.score, r.evidence, r.url, {EDITION_COLUMNS}, e.notes
FROM event_rows r {ITS_EDITIONS}
"""

EVENT_REPORTS = f"""
CREATE VIEW event_reports AS
SELECT e.as_of, r.event_id, r."position", r.date, r.event_date, r.disease, r.subtype, r.host, r.country,
       r.place, r."precision", r.latitude, r.longitude, r.cases, r.deaths, r.hospitalised,
       r.new_cases, r.new_deaths, r.total_cases, r.total_deaths, r.is_copy, r.score, r.evidence,
       r.title, r.url, r.source, r.document, r.document_id, r.load_id, {EDITION_COLUMNS}
FROM event_report_rows r {ITS_EDITIONS}
"""

SOURCE_HEALTH = """
CREATE VIEW source_health AS
SELECT h.as_of, source, location, variable, status, latest_date, gaps, jumps, quarantined, detail,
       CASE WHEN h.as_of = newest.as_of THEN 1 ELSE 0 END AS is_current,
       simulated, run_id
FROM health_checks h
JOIN (SELECT product, MAX(as_of) AS as_of FROM health_checks GROUP BY product) newest
     ON newest.product = h.product
"""


def columns(kind: type[sa.types.TypeEngine], names: str, nullable: bool = True) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=nullable) for name in names.split()]


def event_columns() -> list[sa.Column]:
    return [
        sa.Column("edition_id", sa.Integer, sa.ForeignKey("editions.id"), primary_key=True),
        sa.Column("fingerprint", sa.BigInteger, primary_key=True),
        sa.Column("ended_by", sa.Integer, sa.ForeignKey("editions.id")),
        sa.Column("event_id", sa.Text, nullable=False),
        *columns(sa.Text, "disease subtype host country place precision evidence url"),
        *columns(sa.Double, "latitude longitude score"),
        *columns(sa.BigInteger, "cases deaths hospitalised"),
    ]


def upgrade() -> None:
    op.create_table(
        "feed_memory", sa.Column("key", sa.Text, primary_key=True), sa.Column("note", sa.JSON, nullable=False)
    )
    op.create_table(
        "record_contents",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("content", sa.JSON, nullable=False),
    )
    op.create_table(
        "records",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("load_id", sa.Integer, sa.ForeignKey("loads.id"), primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("date", sa.Date),
        sa.Column("known_at", sa.DateTime, nullable=False),
        sa.Column("digest", sa.Text, sa.ForeignKey("record_contents.digest"), nullable=False),
    )
    op.create_index("ix_records_id", "records", ["source", "id"])
    op.create_table(
        "extractions",
        sa.Column("extractor", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("outbreak", sa.Boolean, nullable=False),
        sa.Column("score", sa.Double, nullable=False),
        sa.Column("events", sa.JSON, nullable=False),
    )
    op.create_table(
        "event_rows",
        *event_columns(),
        sa.Column("status", sa.Text, nullable=False),
        *columns(sa.Date, "first_date latest_date", nullable=False),
        *columns(sa.Integer, "articles stories", nullable=False),
    )
    op.create_table(
        "event_report_rows",
        *event_columns(),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("date", sa.Date, nullable=False),
        sa.Column("event_date", sa.Date),
        *columns(sa.BigInteger, "new_cases new_deaths total_cases total_deaths"),
        sa.Column("is_copy", sa.Boolean, nullable=False),
        *columns(sa.Text, "source document document_id title", nullable=False),
        sa.Column("load_id", sa.Integer, sa.ForeignKey("loads.id"), nullable=False),
    )
    op.add_column(
        "health_checks", sa.Column("product", sa.Text, nullable=False, server_default="influenza_forecast")
    )
    op.execute("DROP VIEW source_health")
    for view in (SOURCE_HEALTH, EVENTS, EVENT_REPORTS):
        op.execute(view)
