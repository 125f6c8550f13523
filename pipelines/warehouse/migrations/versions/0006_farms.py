"""Farm records, and the risks, cases, contacts and attack rates published from them."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

VIEW = """
CREATE VIEW {name} AS
SELECT p.as_of, {columns}, p.is_current, p.stale, p.simulated, p.run_id, p.edition_id
FROM publications p JOIN {table} r ON r.edition_id = p.edition_id
WHERE p.product = 'farms'
"""
PLACE = "r.latitude, r.longitude, r.x, r.y"
VIEWS = {
    "farm_risk": (
        "farm_risk_rows",
        f"""r.farm_id, r.status, r.risk, r."rank", r.reason, r.source_id, {PLACE},
        p.method, p.model_version, p.notes""",
    ),
    "farm_cases": ("farm_case_rows", f"r.farm_id, r.date_confirmed, {PLACE}"),
    "farm_contacts": (
        "farm_contact_rows",
        """r.farm_id, r.direction, r.contact_id, r.contact_is_farm, r.vehicle_id, r.purpose, r.farm_time,
        r.contact_time, r.hours_between, r.stops_between, r.outbreak_date, r.is_confirmed, r.is_dangerous""",
    ),
    "attack_rates": (
        "attack_rate_rows",
        """r.purpose, r.vehicles, r.visits, r.dangerous_vehicles, r.dangerous_visits, r.attack_rate,
        r.attack_rate_25, r.attack_rate_50, r.attack_rate_75""",
    ),
}


def columns(kind: type[sa.types.TypeEngine], names: str, nullable: bool = False) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=nullable) for name in names.split()]


def create_rows(name: str, *own: sa.Column) -> None:
    edition_id = sa.Column("edition_id", sa.Integer, sa.ForeignKey("editions.id"), nullable=False, index=True)
    op.create_table(name, edition_id, *own)


def upgrade() -> None:
    op.create_table(
        "table_parts",
        sa.Column("load_id", sa.Integer, sa.ForeignKey("loads.id"), primary_key=True),
        sa.Column("first_date", sa.Date, primary_key=True),
        *columns(sa.Date, "last_date"),
        *columns(sa.DateTime, "known_from"),
        *columns(sa.LargeBinary, "parquet"),
    )
    create_rows(
        "farm_risk_rows",
        *columns(sa.Text, "farm_id status reason"),
        *columns(sa.Double, "risk"),
        *columns(sa.Integer, "rank", nullable=True),
        *columns(sa.Text, "source_id", nullable=True),
        *columns(sa.Double, "latitude longitude x y", nullable=True),
    )
    create_rows(
        "farm_case_rows",
        *columns(sa.Text, "farm_id"),
        *columns(sa.Date, "date_confirmed"),
        *columns(sa.Double, "latitude longitude x y", nullable=True),
    )
    create_rows(
        "farm_contact_rows",
        *columns(sa.Text, "farm_id direction contact_id vehicle_id purpose"),
        *columns(sa.DateTime, "farm_time contact_time"),
        *columns(sa.Double, "hours_between"),
        *columns(sa.Integer, "stops_between"),
        *columns(sa.Date, "outbreak_date"),
        *columns(sa.Boolean, "contact_is_farm is_confirmed is_dangerous"),
    )
    create_rows(
        "attack_rate_rows",
        *columns(sa.Text, "purpose"),
        *columns(sa.Integer, "vehicles visits dangerous_vehicles dangerous_visits"),
        *columns(sa.Double, "attack_rate attack_rate_25 attack_rate_50 attack_rate_75", nullable=True),
    )
    for name, (table, own) in VIEWS.items():
        op.execute(VIEW.format(name=name, table=table, columns=own))
