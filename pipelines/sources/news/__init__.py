"""Articles and reports."""

import pandas as pd
import sqlalchemy as sa

from pipelines.sources.base import Feed, RawFile, RecordSource
from pipelines.sources.documents import read_documents
from pipelines.sources.documents.identity import FIELDS, document_rows, matched_by_id
from pipelines.sources.news import gdelt, rss, who_don
from pipelines.sources.news.articles import NO_PAGE
from pipelines.sources.tables import header_key


def parse(file: RawFile) -> pd.DataFrame:
    entries = read_documents(file)
    rows = document_rows(entries)
    caveats = ["with only the feed's summary" if header_key(NO_PAGE) in e.fields else "" for e in entries]
    return rows.assign(released=rows["date"], year=rows["date"].dt.year, caveat=caveats)


def reconcile(connection: sa.Connection, file: str, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(key=matched_by_id(connection, ["news"], file, rows))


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
