"""Labelled documents to train on, and reviewers' corrections."""

from dataclasses import replace
from typing import Any

import pandas as pd
import sqlalchemy as sa
from pydantic import ValidationError

from models.text.documents import Labelled
from pipelines.sources.base import Feed, RawFile, RecordSource
from pipelines.sources.documents import Entry, read_documents
from pipelines.sources.documents.entries import NO_TEXT
from pipelines.sources.documents.identity import FIELDS, document_rows, matched_by_id, stored_versions
from pipelines.sources.labels import carlson
from pipelines.sources.labels.spelling import LABELS, given_labels, misreadings
from pipelines.sources.news import who_don
from pipelines.warehouse.documents import PUBLIC

DOCUMENT_SOURCES = ("news", "labels")


def parse(file: RawFile) -> pd.DataFrame:
    is_public = carlson.recognises(file)
    entries = carlson.read(file) if is_public else read_documents(file)
    labelled = list(map(validated, entries, given_labels(file.name, entries), strict=True))
    rows = document_rows([entry for entry, _ in labelled])
    labels = [found for _, found in labelled]
    return rows.assign(
        key=PUBLIC + rows["key"] if is_public else rows["key"],
        content=[content | found for content, found in zip(rows["content"], labels, strict=True)],
        lacks_text=[not entry.document.text.strip() for entry, _ in labelled],
        labels=[len(found) for found in labels],
        countries=[
            " ".join(e["country"] for e in found.get("events", ()) if e.get("country")) for found in labels
        ],
        # `date` is the article's, and says nothing of when it was labelled.
        date=pd.Series(pd.NaT, rows.index, "datetime64[us]"),
        released=pd.Series(pd.NaT, rows.index, "datetime64[us]"),
    )


def validated(entry: Entry, given: dict[str, Any]) -> tuple[Entry, dict[str, Any]]:
    """A label needs no text of its own if it names a stored document."""
    problem = (
        ""
        if entry.problem == NO_TEXT and (entry.given_id is not None or entry.document.url)
        else entry.problem
    )
    try:
        labelled = Labelled.model_validate({"id": "", "text": "", **given})
    except ValidationError as error:
        fault = error.errors()[0]
        return replace(entry, problem=problem or f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"), {}
    problem = problem or next(misreadings(given), "")
    if labelled.outbreak is False and labelled.events:
        problem = problem or "It has an event, but 'outbreak' is false"
    labels = labelled.model_dump(mode="json", include=set(given), exclude_unset=True)
    return replace(entry, problem=problem), labels


def reconcile(connection: sa.Connection, file: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Give a correction the key and text of the document that it names, so its offsets outlast an edit."""
    is_bare = rows["lacks_text"] & ~rows["key"].str.startswith(PUBLIC)
    whole = rows[~is_bare].assign(key=matched_by_id(connection, DOCUMENT_SOURCES, file, rows[~is_bare]))
    rows = pd.concat([whole, _completed(connection, rows[is_bare])]).sort_index()
    return rows.assign(problem=[row.problem or _misplaced(row.content) for row in rows.itertuples()])


def _completed(connection: sa.Connection, bare: pd.DataFrame) -> pd.DataFrame:
    names = bare["id"].where(bare["known_by_id"], bare["key"])
    by_key = stored_versions(connection, DOCUMENT_SOURCES, "key", names)
    by_id = stored_versions(connection, DOCUMENT_SOURCES, "id", bare["id"])
    rows = bare.to_dict("records")
    for row, name in zip(rows, names, strict=True):
        found = by_key[name] or (by_id[name] if row["known_by_id"] else [])
        if len(found) == 1:
            row["key"] = found[0].key
            row["content"] = row["content"] | {field: found[0].content[field] for field in FIELDS}
        elif found:
            row["problem"] = "Several stored documents have this id. Give its url, or its key as the id"
        else:
            row["problem"] = "It has no 'text', and names no stored document"
    return pd.DataFrame(rows, bare.index, bare.columns).astype(bare.dtypes)


def _misplaced(content: dict[str, Any]) -> str:
    spans = [(count.get("start"), count.get("end")) for count in content.get("counts", ())]
    fits = (None not in span and span[0] < span[1] <= len(content["text"]) for span in spans if any(span))
    return "" if all(fits) else "A count's start and end do not lie in the text"


SOURCE = RecordSource(
    parse,
    checked=("line", "labels", "countries"),
    fields=(*FIELDS, *LABELS),
    feeds={"don_labels": Feed(who_don.Options, carlson.fetch, follows="who_don")},
    reconcile=reconcile,
)
