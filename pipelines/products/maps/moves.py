"""When imported reports were moved. One that is somewhere new is judged afresh."""

import datetime as dt

import pandas as pd
import sqlalchemy as sa

from pipelines.warehouse.database import read_frame
from pipelines.warehouse.records import VERSION_ORDER, read_contents
from pipelines.warehouse.schema import loads, records

# Less is only a change of rounding.
LEAST_MOVE_DEGREES = 0.01


def last_moves(connection: sa.Connection, cutoff: dt.datetime) -> pd.Series:
    """Return the time by `report_id`. Taking over a retracted report's id, in another place, is a move."""
    is_known = (records.c.source == "occurrences") & (records.c.known_at <= cutoff)
    edited = sa.select(records.c.key).where(is_known).group_by(records.c.key)
    edited = edited.having(sa.func.count(records.c.digest.distinct()) > 1)
    query = sa.select(records, loads.c.status).join(loads).where(is_known, records.c.key.in_(edited))
    stated = read_frame(connection, query)
    stated["stands"] = stated["status"] == "stored"
    first_standing = stated["load_id"].where(stated["stands"]).groupby(stated["key"]).transform("min")
    stated = stated[stated["stands"] | (stated["load_id"] < first_standing)]
    stated = stated.sort_values(["stands", *VERSION_ORDER], ignore_index=True)
    contents = list(read_contents(connection, stated["digest"]))
    places = pd.DataFrame(contents, columns=["longitude", "latitude"], dtype=float)
    has_moved = places.groupby(stated["key"]).diff().abs().max(axis=1) > LEAST_MOVE_DEGREES
    return stated[has_moved & stated["stands"]].groupby("key")["known_at"].max()
