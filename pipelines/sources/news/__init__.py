"""Articles and reports."""

import pandas as pd
import sqlalchemy as sa

from pipelines.sources.base import RawFile, RecordSource
from pipelines.sources.documents import read_documents
from pipelines.sources.documents.identity import FIELDS, document_rows, matched_by_id


def parse(file: RawFile) -> pd.DataFrame:
    entries = read_documents(file)
    rows = document_rows(entries)
    return rows.assign(released=rows["date"], year=rows["date"].dt.year)


def reconcile(connection: sa.Connection, file: str, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(key=matched_by_id(connection, ["news"], file, rows))


SOURCE = RecordSource(
    parse,
    checked=("line", "year", "characters"),
    fields=FIELDS,
    reconcile=reconcile,
)
