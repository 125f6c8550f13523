"""Articles and reports."""

import pandas as pd
import sqlalchemy as sa

from pipelines.sources.base import Feed, RawFile, RecordSource
from pipelines.sources.documents import Entry, read_documents
from pipelines.sources.documents.identity import FIELDS, document_rows, matched_by_id
from pipelines.sources.news import gdelt, rss, who_don
from pipelines.sources.news.articles import NO_PAGE
from pipelines.sources.news.summaries import IS_SUMMARY, keep_bodies
from pipelines.sources.tables import header_key


def parse(file: RawFile) -> pd.DataFrame:
    entries = read_documents(file)
    rows = document_rows(entries)
    return rows.assign(
        content=[
            content | {IS_SUMMARY: True} if entry.is_summary else content
            for content, entry in zip(rows["content"], entries, strict=True)
        ],
        released=rows["date"],
        year=rows["date"].dt.year,
        caveat=[_caveat(entry) for entry in entries],
    )


def _caveat(entry: Entry) -> str:
    lacks = [] if entry.document.date else ["no date"]
    if not entry.document.text.strip():
        lacks.append("only a title")
    elif header_key(NO_PAGE) in entry.fields:
        lacks.append("only the feed's summary")
    return f"with {' and '.join(lacks)}" if lacks else ""


def reconcile(connection: sa.Connection, file: str, rows: pd.DataFrame) -> pd.DataFrame:
    return keep_bodies(connection, rows.assign(key=matched_by_id(connection, ["news"], file, rows)))


SOURCE = RecordSource(
    parse,
    checked=("line", "year", "characters"),
    fields=FIELDS,
    feeds={
        "who_don": Feed(who_don.Options, who_don.fetch),
        "rss": Feed(rss.Options, rss.fetch),
        "gdelt": Feed(gdelt.Options, gdelt.fetch),
    },
    reconcile=reconcile,
)
