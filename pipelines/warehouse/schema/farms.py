"""Farm risks, with the cases and contacts behind them."""

from sqlalchemy import Boolean, Column, Date, DateTime, Double, ForeignKey, Integer, Table, Text

from pipelines.warehouse.schema.base import metadata


def edition_table(name: str, *columns: Column) -> Table:
    edition_id: Column[int] = Column("edition_id", ForeignKey("editions.id"), nullable=False, index=True)
    return Table(name, metadata, edition_id, *columns)


def place_columns() -> list[Column]:
    return [Column(name, Double) for name in ("latitude", "longitude", "x", "y")]


farm_risk_rows = edition_table(
    "farm_risk_rows",
    *(Column(name, Text, nullable=False) for name in ("farm_id", "status", "reason")),
    Column("risk", Double, nullable=False),
    Column("rank", Integer),
    Column("source_id", Text),
    *place_columns(),
)

farm_case_rows = edition_table(
    "farm_case_rows",
    Column("farm_id", Text, nullable=False),
    Column("date_confirmed", Date, nullable=False),
    *place_columns(),
)

farm_contact_rows = edition_table(
    "farm_contact_rows",
    *(Column(name, Text, nullable=False) for name in ("farm_id", "direction", "contact_id")),
    *(Column(name, Text, nullable=False) for name in ("vehicle_id", "purpose")),
    *(Column(name, DateTime, nullable=False) for name in ("farm_time", "contact_time")),
    Column("hours_between", Double, nullable=False),
    Column("stops_between", Integer, nullable=False),
    Column("outbreak_date", Date, nullable=False),
    *(Column(name, Boolean, nullable=False) for name in ("contact_is_farm", "is_confirmed", "is_dangerous")),
)

attack_rate_rows = edition_table(
    "attack_rate_rows",
    Column("purpose", Text, nullable=False),
    *(Column(name, Integer, nullable=False) for name in ("vehicles", "visits")),
    *(Column(name, Integer, nullable=False) for name in ("dangerous_vehicles", "dangerous_visits")),
    *(Column(f"attack_rate{quartile}", Double) for quartile in ("", "_25", "_50", "_75")),
)
