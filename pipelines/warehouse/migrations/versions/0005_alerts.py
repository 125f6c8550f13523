"""Alerts with their outbox, and the views that the bulletin needs beside the products' own."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ALERTS = """
CREATE VIEW alerts AS
SELECT a.id AS alert_id, a.as_of, a.last_seen, a.kind, a.subject, a.message,
       CASE WHEN COUNT(d.channel) = 0 THEN 'no address'
            WHEN COUNT(d.problem) > 0 THEN 'failed'
            WHEN COUNT(d.sent_at) = COUNT(d.channel) THEN 'sent'
            ELSE 'waiting' END AS delivery,
       COALESCE(MAX(d.tries), 0) AS tries, MAX(d.channel || ': ' || d.problem) AS problem,
       CASE WHEN a.last_seen = (SELECT MAX(last_seen) FROM alert_rows) THEN 1 ELSE 0 END AS is_current,
       a.simulated
FROM alert_rows a LEFT JOIN deliveries d ON d.alert_id = a.id
GROUP BY a.id
"""

PUBLICATIONS = """
CREATE VIEW publications AS
SELECT e.as_of, e.product, e.published_at, e.method, e.model_version, e.notes,
       CASE WHEN e.as_of = newest.as_of THEN s.reason END AS stale,
       CASE WHEN e.as_of = newest.as_of THEN 1 ELSE 0 END AS is_current,
       e.simulated, e.run_id, e.id AS edition_id
FROM editions e
JOIN (SELECT product, MAX(as_of) AS as_of FROM editions GROUP BY product) newest ON newest.product = e.product
LEFT JOIN stale_products s ON s.product = e.product
WHERE e.shown
"""

ILLNESS_HISTORY = """
CREATE VIEW illness_history AS
SELECT location, variable, date, value, known_at, load_id FROM observations WHERE source = 'ili'
"""


def upgrade() -> None:
    op.create_table(
        "alert_rows",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Date, nullable=False) for name in ("as_of", "last_seen")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "subject", "message")),
        sa.Column("simulated", sa.Boolean, nullable=False),
    )
    op.create_table(
        "deliveries",
        sa.Column("alert_id", sa.Integer, sa.ForeignKey("alert_rows.id"), primary_key=True),
        sa.Column("channel", sa.Text, primary_key=True),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("problem", sa.Text),
        sa.Column("sent_at", sa.DateTime),
    )
    for view in ALERTS, PUBLICATIONS, ILLNESS_HISTORY:
        op.execute(view)
