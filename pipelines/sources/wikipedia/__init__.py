"""Revisions of Wikipedia articles."""

import io

import pandas as pd
import sqlalchemy as sa

from pipelines.sources.base import Feed, RawFile, RecordSource
from pipelines.sources.wikipedia import mediawiki
from pipelines.sources.wikipedia.files import revision_rows
from pipelines.warehouse.pieces import Pieces, add_pieces


def parse(file: RawFile) -> pd.DataFrame:
    """Each row refers to the one set of pieces, so that quarantining any of them loses none."""
    pieces: Pieces = {}
    rows = revision_rows(file.name, io.BytesIO(file.body), pieces)
    return rows.assign(released=rows["date"], year=rows["date"].dt.year, pieces=[pieces] * len(rows))


def reconcile(connection: sa.Connection, file: str, rows: pd.DataFrame) -> pd.DataFrame:
    add_pieces(connection, rows["pieces"].iloc[0])
    return rows


SOURCE = RecordSource(
    parse,
    checked=("line", "year", "characters"),
    fields=("wiki", "page", "title", "time", "comment", "tags", "hidden"),
    feeds={"mediawiki": Feed(mediawiki.Options, mediawiki.fetch)},
    reconcile=reconcile,
)
