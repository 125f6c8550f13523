"""Which stored report a row revises. Many tables number their rows from 1, so an id alone does not say."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd
import sqlalchemy as sa

from pipelines.sources.occurrences.columns import EMPRES_PREFIX, NO_FEED
from pipelines.warehouse.records import read_contents, statements, statements_with
from pipelines.warehouse.schema import records


class Version(NamedTuple):
    key: str
    file: str
    content: dict[str, Any]


def reconcile(connection: sa.Connection, file: str, rows: pd.DataFrame) -> pd.DataFrame:
    """A new report's key is its id, with a suffix if another report has that."""
    stored = statements_with(connection, "occurrences", "id", rows["id"])
    namesakes = defaultdict(list)
    for row, content in zip(stored.itertuples(), read_contents(connection, stored["digest"]), strict=True):
        namesakes[row.id].append(Version(row.key, row.file, content))
    taken = set(connection.scalars(statements("occurrences").with_only_columns(records.c.key)))
    keys: dict[tuple[str, str, str], str] = {}
    claimed: set[str] = set()
    scopes = [(row.id, row.content["disease"], row.content["feed"]) for row in rows.itertuples()]
    for scope, content in dict(zip(scopes, rows["content"], strict=True)).items():
        new = Version(scope[0], file, content)
        same_disease = [old for old in namesakes[new.key] if old.content["disease"] == content["disease"]]
        revised = [old for old in same_disease if old.key not in claimed and revises(new, old)]
        if revised:
            key = max(revised, key=lambda old: likeness(new, old)).key
        else:
            key = next(key for key in possible_keys(new, bool(same_disease)) if key not in taken)
        keys[scope] = key
        claimed.add(key)
        taken.add(key)
        namesakes[new.key].append(new._replace(key=key))
    return rows.assign(key=[keys[scope] for scope in scopes])


def revises(new: Version, old: Version) -> bool:
    if new.key.startswith(EMPRES_PREFIX):  # Its ids are its own, whoever made the diagnosis.
        return True
    if NO_FEED not in (new.content["feed"], old.content["feed"]):
        return bool(new.content["feed"] == old.content["feed"])
    return any(likeness(new, old)[1:])


def likeness(new: Version, old: Version) -> tuple[bool, ...]:
    """Whether they share a feed, a file name, a place and a day. A bare year or month says too little."""
    same = {name: value == old.content[name] for name, value in new.content.items()}
    is_day = len(new.content["date"]) == len("2025-03-10")
    return same["feed"], new.file == old.file, same["longitude"] and same["latitude"], same["date"] and is_day


def possible_keys(new: Version, shares_disease: bool) -> Iterator[str]:
    origin = PurePath(new.file).stem if new.content["feed"] == NO_FEED else new.content["feed"]
    suffixed = f"{new.key}-{origin if shares_disease else new.content['disease']}"
    yield from (new.key, suffixed)
    yield from (f"{suffixed}-{number}" for number in count(2))
