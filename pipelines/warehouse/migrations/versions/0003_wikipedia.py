"""The texts of Wikipedia's revisions, what each changed, and the series read from them."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

VIEW = """
CREATE VIEW {name} AS
SELECT e.as_of, r.article, r.disease, r.place, r.country, r.measure, r.basis, r.origin, {columns},
       r.revision, r.revised_at, r.url, CAST('Wikipedia, CC BY-SA 4.0' AS TEXT) AS credit, r.load_id,
       CASE WHEN e.as_of = (SELECT MAX(as_of) FROM editions WHERE product = 'wikipedia') THEN 1 ELSE 0 END
           AS is_current,
       s.reason AS stale, e.simulated, e.model_version, e.run_id, e.id AS edition_id, e.notes
FROM {table} r
JOIN editions e ON e.product = 'wikipedia' AND e.shown
     AND e.id >= r.edition_id AND (r.ended_by IS NULL OR e.id < r.ended_by)
LEFT JOIN stale_products s ON s.product = e.product
     AND e.as_of = (SELECT MAX(as_of) FROM editions WHERE product = 'wikipedia')
{where}
"""
FIGURE = "r.date, r.value, r.bound"
VIEWS = [
    ("outbreak_series", "series_rows", FIGURE, "WHERE r.flag = ''"),
    ("outbreak_series_history", "series_rows", f"{FIGURE}, r.flag, r.version", ""),
    ("outbreak_series_daily", "series_daily_rows", f"{FIGURE}, r.interpolated", ""),
    ("outbreak_series_errors", "series_error_rows", "r.days, r.rmse", ""),
]


def columns(kind: type[sa.types.TypeEngine], names: str, nullable: bool = False) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=nullable) for name in names.split()]


def series_columns() -> list[sa.Column]:
    return [
        sa.Column("edition_id", sa.Integer, sa.ForeignKey("editions.id"), primary_key=True),
        sa.Column("fingerprint", sa.BigInteger, primary_key=True),
        sa.Column("ended_by", sa.Integer, sa.ForeignKey("editions.id")),
        *columns(sa.Text, "article place measure basis origin"),
        *columns(sa.Text, "disease country url", nullable=True),
        sa.Column("revision", sa.BigInteger),
        sa.Column("revised_at", sa.DateTime),
        sa.Column("load_id", sa.Integer, sa.ForeignKey("loads.id"), nullable=False),
    ]


def upgrade() -> None:
    op.create_table(
        "text_pieces", sa.Column("digest", sa.Text, primary_key=True), *columns(sa.LargeBinary, "piece")
    )
    op.create_table(
        "revision_changes",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("model", "step")),
        *columns(sa.LargeBinary, "changes"),
    )
    op.create_table(
        "series_rows",
        *series_columns(),
        *columns(sa.Date, "date"),
        *columns(sa.BigInteger, "value"),
        *columns(sa.Text, "bound flag article_key"),
        *columns(sa.Integer, "version"),
        *columns(sa.DateTime, "known_at"),
        *columns(sa.Text, "precision", nullable=True),
        *columns(sa.Double, "latitude longitude", nullable=True),
    )
    op.create_table(
        "series_daily_rows",
        *series_columns(),
        *columns(sa.Date, "date"),
        *columns(sa.Double, "value"),
        *columns(sa.Text, "bound"),
        *columns(sa.Boolean, "interpolated"),
    )
    op.create_table(
        "series_error_rows", *series_columns(), *columns(sa.Integer, "days"), *columns(sa.Double, "rmse")
    )
    for name, table, own, where in VIEWS:
        op.execute(VIEW.format(name=name, table=table, columns=own, where=where))
