"""The reports that the news gives, ready for merging."""

from typing import Any

import pandas as pd
import sqlalchemy as sa

from models.text.copies import copy_groups
from models.text.merging import COLUMN_TYPES, REPORTED
from pipelines.warehouse.records import read_contents
from pipelines.warehouse.schema import extractions

SOURCE = "news"
PASSED_THROUGH = {"source": "str", "document_id": "str", "title": "str", "load_id": "int64"}
ALL_PEOPLE = 10**10


def news_reports(connection: sa.Connection, extractor_digest: str, articles: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each event of each article that reports an outbreak."""
    query = sa.select(extractions).where(extractions.c.extractor == extractor_digest, extractions.c.outbreak)
    found = {row.digest: row for row in connection.execute(query)}
    articles = articles[articles["digest"].isin(found)]
    stories = copy_groups(c["text"] or c["title"] for c in read_contents(connection, articles["digest"]))
    rows = []
    for article, content, story in zip(
        articles.itertuples(), read_contents(connection, articles["digest"]), stories, strict=True
    ):
        extraction = found[article.digest]
        shared = {
            "source": SOURCE,
            "document": article.key,
            "document_id": article.id,
            "title": content["title"],
            "url": content["url"],
            "date": article.date,
            "known_at": article.known_at,
            "first_known_at": article.first_known_at,
            "load_id": article.load_id,
            "arrival": article.first_load_id,
            "story": story,
            "score": round(extraction.score, 3),
        }
        rows += [_believable(event) | {"event_date": event["date"]} | shared for event in extraction.events]
    return pd.DataFrame(rows, columns=[*COLUMN_TYPES, *PASSED_THROUGH]).astype(PASSED_THROUGH)


def joined(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Each source numbers its own stories from 0."""
    second = second.assign(story=second["story"] + 1 + max(first["story"], default=0))
    return pd.concat(
        [part.astype(COLUMN_TYPES | PASSED_THROUGH) for part in (first, second)], ignore_index=True
    )


def _believable(event: dict[str, Any]) -> dict[str, Any]:
    return event | {name: None for name in REPORTED if (event[name] or 0) > ALL_PEOPLE}
