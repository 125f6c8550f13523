"""Which documents are versions of one another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd
import sqlalchemy as sa

from models.text.documents import Document
from pipelines.digests import digest_of
from pipelines.sources.documents.entries import Entry
from pipelines.warehouse.documents import PUBLIC
from pipelines.warehouse.records import VERSION_ORDER, read_contents, statements_with

FIELDS = ("title", "date", "url", "text")
EDIT_SIMILARITY = 0.5
MOST_COMPARED = 5
_TRACKING = re.compile(r"(?<=[?&])(utm_\w+|fbclid|gclid)=[^&#]*&?")
_WHO_NOTICE = "who.int/emergencies/disease-outbreak-news/item/"


class Version(NamedTuple):
    key: str
    file: str
    content: dict[str, Any]


def url_key(url: str) -> str:
    """One spelling for the addresses of one page, or nothing for a placeholder such as "n/a"."""
    found = re.fullmatch(r"(?:https?://)?(?:www\.)?([^/?#\s]+[.:][^/?#\s]+)([/?#].*)", url, re.I)
    if not found or found[2] == "/":
        return ""
    key = (found[1].lower() + _TRACKING.sub("", found[2])).rstrip("?&/")
    return key.lower() if key.startswith(_WHO_NOTICE) else key


def content_of(document: Document) -> dict[str, Any]:
    return document.model_dump(mode="json", include=set(FIELDS))


def document_rows(entries: list[Entry]) -> pd.DataFrame:
    """The columns of `RecordSource.parse` that news and labels share.

    A document is known by its address, unless the file gives that to several ids. Without one it is known
    by its text, until `matched_by_id` finds an earlier version.
    """
    addresses = [url_key(entry.document.url) for entry in entries]
    names = Counter(url for url, _ in {(url, e.given_id) for url, e in zip(addresses, entries, strict=True)})
    rows = [_row(entry, url, names[url] > 1) for entry, url in zip(entries, addresses, strict=True)]
    types = {"key": "str", "id": "str", "date": "datetime64[us]", "problem": "str", "characters": "int"}
    columns = [*types, "line", "content", "known_by_id"]
    return pd.DataFrame(rows, columns=columns).astype(types).assign(caveat="")


def _row(entry: Entry, url: str, is_shared: bool) -> dict[str, Any]:
    document, given = entry.document, "" if entry.given_id is None else entry.document.id
    by_text = f"{given[:100]}~{digest_of(document.title, document.text)[:12]}"
    return {
        "key": by_text if not url else f"{url} {given[:100]}" if is_shared else url,
        "id": document.id,
        "date": document.date,
        "problem": entry.problem,
        "characters": len(document.title) + len(document.text.strip()),
        "line": entry.line,
        "content": content_of(document),
        "known_by_id": bool(given) and not url,
    }


def stored_versions(
    connection: sa.Connection, sources: Iterable[str], column: str, values: pd.Series
) -> dict[str, list[Version]]:
    """For each `id` or `key`, the newest version of the last few documents that have it, newest last."""
    stated = pd.concat([statements_with(connection, source, column, values) for source in sources])
    stated = stated[~stated["key"].str.startswith(PUBLIC)]
    stated = stated.sort_values(VERSION_ORDER).drop_duplicates("key", keep="last")
    stated = stated.groupby(column).tail(MOST_COMPARED)
    versions = defaultdict(list)
    for row, content in zip(stated.itertuples(), read_contents(connection, stated["digest"]), strict=True):
        versions[getattr(row, column)].append(Version(row.key, row.file, content))
    return versions


def matched_by_id(
    connection: sa.Connection, sources: Iterable[str], file: str, rows: pd.DataFrame
) -> pd.Series:
    """Return each row's key. Unrelated files reuse ids such as "1", so an id alone matches nothing."""
    named = rows[rows["known_by_id"]]
    earlier = stored_versions(connection, sources, "id", named["id"])
    keys = rows["key"].to_dict()
    for row in named.itertuples():
        rivals = reversed(earlier[row.id][-MOST_COMPARED:])
        key = next((rival.key for rival in rivals if _is_edit(rival, file, row.content)), row.key)
        earlier[row.id].append(Version(key, "", row.content))
        keys[row.Index] = key
    return pd.Series(keys, dtype="str")


def _is_edit(earlier: Version, file: str, content: dict[str, Any]) -> bool:
    from models.text.copies import similarity, trigrams

    def shares(field: str) -> bool:
        return bool(content[field]) and content[field] == earlier.content[field]

    return (
        shares("text")
        or (shares("title") and content["date"] == earlier.content["date"])
        or (shares("date") and file == earlier.file)
        or similarity(trigrams(content["text"]), trigrams(earlier.content["text"])) > EDIT_SIMILARITY
    )
