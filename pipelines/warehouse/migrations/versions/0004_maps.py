"""Validated reports, the review queue and risk maps."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

VIEW = """
CREATE VIEW {name} AS
SELECT e.as_of, {columns},
       CASE WHEN e.as_of = (SELECT MAX(as_of) FROM editions WHERE product = 'maps') THEN 1 ELSE 0 END
           AS is_current,
       e.simulated, e.run_id, e.id AS edition_id
FROM editions e {joins}
WHERE e.product = 'maps' AND e.shown
"""
CARRIED = "JOIN {} r ON e.id >= r.edition_id AND (r.ended_by IS NULL OR e.id < r.ended_by)"
OF_DISEASE = CARRIED + " JOIN map_rows m ON m.edition_id = e.id AND m.disease = r.disease"
REPORT = """r.report_id, r.disease, r.date, r.longitude, r.latitude, r.country, r.place, r."precision",
       r.feed, r.evidence, r.url, r.suitability, r.distance_km"""
VIEWS = {
    "occurrences": (
        f"""{REPORT}, r.nearest_km, r.problem, r.score, r.scored_by, r.status, r.weight, r.source,
        r.load_id, m.scorer_version""",
        OF_DISEASE.format("occurrence_rows"),
    ),
    "review_queue": (f'{REPORT}, r.score, r.why, r.effect, r."position"', CARRIED.format("queue_rows")),
    "reviewers": ("r.reviewer, r.answers, r.agreement, r.weight", CARRIED.format("reviewer_rows")),
    "risk_maps": (
        """r.disease, r.country, r.unit, r.extent, r.reports, r.suitability, r.uncertainty, r.suitable_share,
        r.townspeople_at_risk, m.scorer, m.model_version, m.stale""",
        OF_DISEASE.format("risk_rows"),
    ),
    "risk_map_files": (
        """m.disease, m.geotiff, m.picture, m.block_auc, m.population_auc, m.reports_used, m.scorer,
        m.scorer_version, m.model, m.model_version, m.message, m.stale, e.notes""",
        "JOIN map_rows m ON m.edition_id = e.id",
    ),
    "risk_map_influence": (
        "r.disease, r.covariate, r.influence, m.model_version",
        OF_DISEASE.format("influence_rows"),
    ),
    "risk_map_effects": (
        "r.disease, r.covariate, r.value, r.suitability, m.model_version",
        OF_DISEASE.format("effect_rows"),
    ),
}


def columns(kind: type[sa.types.TypeEngine], names: str, nullable: bool = False) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=nullable) for name in names.split()]


def create_carried(name: str, *own: sa.Column) -> None:
    op.create_table(
        name,
        sa.Column("edition_id", sa.Integer, sa.ForeignKey("editions.id"), primary_key=True),
        sa.Column("fingerprint", sa.BigInteger, primary_key=True),
        sa.Column("ended_by", sa.Integer, sa.ForeignKey("editions.id")),
        *own,
    )


def occurrence_columns() -> list[sa.Column]:
    return [
        *columns(sa.Text, "report_id disease precision feed"),
        *columns(sa.Date, "date"),
        *columns(sa.Double, "longitude latitude score suitability distance_km nearest_km", nullable=True),
        *columns(sa.Text, "country place evidence url", nullable=True),
    ]


def upgrade() -> None:
    op.create_table(
        "report_features",
        sa.Column("spot", sa.Text, primary_key=True),
        *columns(sa.Date, "seen_on"),
        *columns(sa.Double, "suitability distance_km nearest_km", nullable=True),
    )
    create_carried(
        "occurrence_rows",
        *occurrence_columns(),
        *columns(sa.Text, "source problem status"),
        *columns(sa.Text, "scored_by", nullable=True),
        *columns(sa.Double, "weight"),
        sa.Column("load_id", sa.Integer, sa.ForeignKey("loads.id"), nullable=False),
    )
    op.create_index("ix_occurrence_rows_report_id", "occurrence_rows", ["report_id"])
    create_carried(
        "queue_rows",
        *occurrence_columns(),
        *columns(sa.Text, "why"),
        *columns(sa.Double, "effect"),
        *columns(sa.Integer, "position"),
    )
    create_carried(
        "reviewer_rows",
        *columns(sa.Text, "reviewer"),
        *columns(sa.Integer, "answers"),
        *columns(sa.Double, "agreement weight"),
    )
    create_carried(
        "risk_rows",
        *columns(sa.Text, "disease country unit extent"),
        *columns(sa.Integer, "reports"),
        *columns(sa.Double, "suitability uncertainty suitable_share", nullable=True),
        *columns(sa.BigInteger, "townspeople_at_risk", nullable=True),
    )
    create_carried("influence_rows", *columns(sa.Text, "disease covariate"), *columns(sa.Double, "influence"))
    create_carried(
        "effect_rows", *columns(sa.Text, "disease covariate"), *columns(sa.Double, "value suitability")
    )
    op.create_table(
        "map_rows",
        sa.Column("edition_id", sa.Integer, sa.ForeignKey("editions.id"), primary_key=True),
        sa.Column("disease", sa.Text, primary_key=True),
        *columns(sa.DateTime, "cutoff"),
        *columns(sa.Text, "outcome geotiff picture model stale", nullable=True),
        *columns(sa.Integer, "model_version scorer_version", nullable=True),
        *columns(sa.Double, "block_auc population_auc", nullable=True),
        *columns(sa.Integer, "reports_used"),
        *columns(sa.Text, "scorer message"),
    )
    for name, (own, joins) in VIEWS.items():
        op.execute(VIEW.format(name=name, columns=own, joins=joins))
