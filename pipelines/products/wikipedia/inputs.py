"""The revisions and official totals that a week may see."""

import pandas as pd
import sqlalchemy as sa

from models.known import FACT_KEY, known_by
from pipelines.clock import RunTime
from pipelines.outcomes import NothingToDo
from pipelines.products.wikipedia import PRODUCT, SOURCE
from pipelines.products.wikipedia.articles import Article
from pipelines.sources.wikipedia.content import SEPARATOR
from pipelines.warehouse.editions import shown_by
from pipelines.warehouse.facts import read_releases
from pipelines.warehouse.records import read_contents, read_versions, statements
from pipelines.warehouse.schema import records


def _known_keys(time: RunTime) -> sa.Select:
    return statements(SOURCE).with_only_columns(records.c.key).where(records.c.known_at <= time.cutoff)


def has_revisions(connection: sa.Connection, time: RunTime) -> bool:
    return connection.scalar(_known_keys(time).limit(1)) is not None


def article_keys(connection: sa.Connection, time: RunTime) -> list[str]:
    """None at all is an answer too, once every revision behind an earlier edition has been retracted."""
    keys = {key.rpartition(SEPARATOR)[0] for key in connection.scalars(_known_keys(time))}
    if not keys and not shown_by(connection, PRODUCT, time.as_of):
        raise NothingToDo(f"No Wikipedia revision was known by {time.as_of}.")
    return sorted(keys)


def read_article(connection: sa.Connection, key: str, time: RunTime) -> Article:
    versions = read_versions(connection, SOURCE, time.cutoff, key + SEPARATOR)
    contents = read_contents(connection, versions["digest"])
    return Article.of(zip(versions["key"], contents, versions["known_at"], versions["load_id"], strict=True))


def official_totals(connection: sa.Connection, time: RunTime) -> pd.DataFrame:
    releases = read_releases(connection, "official", time.cutoff)
    return known_by(releases, time.cutoff)[[*FACT_KEY, "value", "load_id"]]
