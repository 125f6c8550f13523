"""Reading records: their versions, and what each says."""

import datetime as dt
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
import sqlalchemy as sa

from pipelines.warehouse.database import in_batches, read_frame
from pipelines.warehouse.schema import loads, record_contents, records

VERSION_ORDER = ["known_at", "load_id"]
CONTENTS_AT_ONCE = 200


def statements(source: str) -> sa.Select:
    """Each time that a load which still stands stated a record, with the name of its file."""
    return (
        sa.select(records, loads.c.name.label("file"))
        .join(loads)
        .where(records.c.source == source, loads.c.status == "stored")
    )


def statements_with(
    connection: sa.Connection, source: str, column: str, values: Iterable[str]
) -> pd.DataFrame:
    """Return those whose `key` or `id` is among the values, oldest first."""
    batches = list(in_batches(set(values))) or [()]
    found = [
        read_frame(connection, statements(source).where(records.c[column].in_(part))) for part in batches
    ]
    return pd.concat(found, ignore_index=True).sort_values(VERSION_ORDER, ignore_index=True)


def changes(stated: pd.DataFrame) -> pd.DataFrame:
    """Keep the statements that say something new, oldest first, with `is_edit` for all but a key's first."""
    stated = stated.sort_values([*VERSION_ORDER, "key"], ignore_index=True)
    before = stated.groupby("key", sort=False)["digest"].shift()
    return stated.assign(is_edit=before.notna())[stated["digest"] != before]


def key_starts_with(prefix: str) -> sa.ColumnElement[bool]:
    """SQLite's LIKE would ignore case."""
    return sa.func.substr(records.c.key, 1, len(prefix)) == prefix


def read_versions(
    connection: sa.Connection, source: str, cutoff: dt.datetime | None = None, prefix: str = ""
) -> pd.DataFrame:
    query = statements(source).where(key_starts_with(prefix))
    return changes(
        read_frame(connection, query if cutoff is None else query.where(records.c.known_at <= cutoff))
    )


def read_current(connection: sa.Connection, source: str, cutoff: dt.datetime | None = None) -> pd.DataFrame:
    """Return each record's newest version by the cutoff, with `first_known_at` and `first_load_id`."""
    versions = read_versions(connection, source, cutoff)
    firsts = versions.groupby("key")[VERSION_ORDER].transform("min").add_prefix("first_")
    return versions.join(firsts).drop_duplicates("key", keep="last").sort_values("key", ignore_index=True)


def read_contents(connection: sa.Connection, digests: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Yield the content of each digest in turn, holding few at a time."""
    for batch in in_batches(digests, CONTENTS_AT_ONCE):
        rows = connection.execute(sa.select(record_contents).where(record_contents.c.digest.in_(batch)))
        contents = {row.digest: row.content for row in rows}
        yield from (contents[digest] for digest in batch)
