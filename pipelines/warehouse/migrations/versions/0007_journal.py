"""What it takes to read a load again from the archive, and to release its quarantined rows."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

FIRST_LOAD = ("release dates estimated", "a first history")


def upgrade() -> None:
    op.add_column("loads", sa.Column("batch_start", sa.DateTime))
    op.add_column("loads", sa.Column("variable", sa.Text))
    op.add_column("loads", sa.Column("options", sa.JSON))
    op.add_column("loads", sa.Column("released_from", sa.Integer))
    op.add_column("loads", sa.Column("retracted_after", sa.Integer))
    op.add_column("loads", sa.Column("in_journal", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_loads_in_journal", "loads", ["in_journal"])
    op.add_column("quarantine", sa.Column("released_by", sa.Integer))
    describe_earlier_loads(op.get_bind())


def describe_earlier_loads(connection: sa.Connection) -> None:
    """They did not record how they were read, but their messages and series show it."""
    loads = sa.Table("loads", sa.MetaData(), autoload_with=connection)
    set_aside = defaultdict(set)
    for load_id, variable in connection.exec_driver_sql("SELECT DISTINCT load_id, variable FROM quarantine"):
        set_aside[load_id].add(variable)
    described: dict[int, dict[str, Any]] = {}
    last_first_load: dict[str, sa.Row] = {}
    taken = sa.select(loads).where(loads.c.status.in_(["stored", "retracted"])).order_by(loads.c.id)
    for load in connection.execute(taken):
        variables = {*load.variables, *set_aside[load.id]} if load.variables else set()
        own = described[load.id] = {
            "batch_start": load.arrived_at,
            "variable": variables.pop() if len(variables) == 1 else None,
            "retracted_after": load.id if load.status == "retracted" else None,
        }
        before = last_first_load.pop(load.source, None)
        if any(words in (load.message or "") for words in FIRST_LOAD):
            last_first_load[load.source] = load
            if before and before.run_id == load.run_id:
                own["batch_start"] = described[before.id]["batch_start"]
        elif before and before.status == "retracted":  # It still stood, or this one would be a first.
            described[before.id]["retracted_after"] = load.id
    for load_id, own in described.items():
        connection.execute(loads.update().filter_by(id=load_id).values(own))
