"""Reviewers' answers on reports. Each reviewer's newest answer on a report is the one that counts."""

import json

import pandas as pd
import sqlalchemy as sa

from models.validation.reviews import ANSWERS
from pipelines.quality.rows import with_problem
from pipelines.sources.base import RawFile, RecordSource
from pipelines.sources.tables import header_key, read_table
from pipelines.sources.tables.table import tidy_name
from pipelines.warehouse.database import in_batches
from pipelines.warehouse.records import statements_with
from pipelines.warehouse.schema import occurrence_rows

HEADERS = {
    "report_id": ["report_id", "report", "occurrence_id", "id"],
    "reviewer": ["reviewer", "expert", "user", "name"],
    "answer": ["answer", "response", "verdict", "review"],
}
SPELLINGS = {
    "valid": "valid yes y true correct accept accepted 1",
    "uncertain": "uncertain unsure notsure maybe 0.5 0,5",
    "invalid": "invalid notvalid no n false incorrect reject rejected 0",
    "don't know": "dontknow donotknow idontknow unknown dk skip ?",
}
_ANSWER_OF = {word: answer for answer, words in SPELLINGS.items() for word in words.split()}


def answer_of(written: str) -> str | None:
    plain = written if written[:1] in "-+0123456789?" else header_key(written)
    return _ANSWER_OF.get(plain.removesuffix(".0"))


def reviewer_name(written: str) -> str:
    return tidy_name(written).lower()


def key_of(reviewer: str, report_id: str) -> str:
    return json.dumps([reviewer_name(reviewer), report_id])


def parse(file: RawFile) -> pd.DataFrame:
    """A blank answer is none, so that an exported queue can be handed in half done."""
    table = read_table(file, [name for names in HEADERS.values() for name in names])
    given = pd.DataFrame({name: table.names(table.require(*names)) for name, names in HEADERS.items()})
    if column := table.find("answered_at"):
        given = given.loc[table.times(column).sort_values(kind="stable", na_position="first").index]
    given = given[given["answer"] != ""]
    fields = given.assign(
        reviewer=given["reviewer"].map(reviewer_name), answer=given["answer"].map(answer_of).fillna("")
    )
    undated = pd.Series(pd.NaT, given.index, "datetime64[us]")
    rows = fields.assign(
        key=list(map(key_of, given["reviewer"], given["report_id"], strict=True)),
        id=given["report_id"],
        content=fields.to_dict("records"),
        date=undated,
        released=undated,
        line=given.index,
        problem="",
        caveat="",
    )
    unknown = "'" + given["answer"].str[:40] + f"' is not one of: {', '.join(ANSWERS)}"
    rows = with_problem(rows, rows["answer"] == "", unknown)
    return with_problem(rows, rows["reviewer"] == "", "It names no reviewer")


def screen(connection: sa.Connection, rows: pd.DataFrame) -> pd.DataFrame:
    known = set(statements_with(connection, "occurrences", "key", rows["id"])["key"])
    published = occurrence_rows.c.report_id
    for ids in in_batches(set(rows["id"]) - known):
        known.update(connection.scalars(sa.select(published).where(published.in_(ids))))
    return with_problem(rows, ~rows["id"].isin(known), "There is no report with this id")


SOURCE = RecordSource(parse, checked=("line", *HEADERS), fields=tuple(HEADERS), screen=screen)
