"""Rows of a file as `quarantine` lists them."""

import logging

import numpy as np
import pandas as pd
import sqlalchemy as sa

from pipelines.stores import store_of
from pipelines.stores.base import Arrival
from pipelines.warehouse.database import insert_frame, read_frame
from pipelines.warehouse.schema import quarantine

log = logging.getLogger(__name__)

PLACE_IN_FILE = ["line", "location", "variable", "date"]


def as_cells(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.reindex(columns=[*PLACE_IN_FILE, "value"]).assign(
        reason=rows["problem"],
        date=rows["date"].dt.strftime("%Y-%m-%d"),
        value=rows["value"].where(np.isfinite(rows["value"])),
    )


def set_aside(connection: sa.Connection, load_id: int, bad: pd.DataFrame) -> None:
    for row in bad.head(3).itertuples():
        log.warning("Quarantined line %s, %s: %s", row.line, row.variable, row.problem)
    insert_frame(connection, quarantine, as_cells(bad).assign(load_id=load_id))


def read_cells(connection: sa.Connection, **wanted: int) -> pd.DataFrame:
    return read_frame(connection, sa.select(quarantine).filter_by(**wanted))


def is_among(rows: pd.DataFrame, arrival: Arrival, cells: pd.DataFrame) -> pd.Series:
    """Return whether each parsed row of a file is one of these cells."""
    near = rows[rows["line"].isin(cells["line"])]
    if near.empty:
        return pd.Series(False, rows.index)
    # `flag` names a row as the quarantine does. It also drops exact repeats, which this keeps it from seeing.
    named = store_of(arrival.source).flag(near.assign(known_at=arrival.arrived_at, problem="seen"), arrival)
    own, listed = (
        pd.MultiIndex.from_frame(frame[PLACE_IN_FILE].astype({"line": int}).astype("str").fillna(""))
        for frame in (as_cells(named), cells)
    )
    return pd.Series(own.isin(listed), named.index).reindex(rows.index, fill_value=False)
