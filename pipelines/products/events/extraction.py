"""Running an extractor over many documents, in bounded memory."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import pandas as pd
import sqlalchemy as sa

from models.text.documents import MAX_CHARACTERS, Document, Extraction
from pipelines.warehouse.database import Warehouse, in_batches
from pipelines.warehouse.documents import read_articles
from pipelines.warehouse.schema import extractions

log = logging.getLogger(__name__)

BATCH_DOCUMENTS = 64
SAVED_AT_ONCE = 200
PLAIN = Document(id="plain", text="The ministry has reported 12 cases of cholera in Lilongwe.")


class Extractor(Protocol):
    @property
    def method(self) -> str: ...

    @property
    def notes(self) -> list[str]: ...

    @property
    def digest(self) -> str: ...

    def extract(self, documents: Sequence[Document]) -> list[Extraction]: ...


def extract_each(extractor: Extractor, documents: Iterable[Document]) -> Iterator[Extraction | None]:
    """Yield for each document in turn. None stands for one that the extractor fails on, which is logged."""
    batch, characters = list[Document](), 0
    for document in documents:
        batch.append(document)
        characters += len(document.text)
        if len(batch) == BATCH_DOCUMENTS or characters >= MAX_CHARACTERS:
            yield from _extract_batch(extractor, batch)
            batch, characters = [], 0
    if batch:
        yield from _extract_batch(extractor, batch)


def _extract_batch(extractor: Extractor, batch: list[Document]) -> Sequence[Extraction | None]:
    try:
        return extractor.extract(batch)
    except Exception as error:  # One strange article must not hold up all the others, week after week.
        if len(batch) > 1:
            return [found for document in batch for found in _extract_batch(extractor, [document])]
        extractor.extract([PLAIN])  # If this raises too, the fault is the extractor's.
        log.error("%s could not be extracted: %r", batch[0].id, error)
        return [None]


def extract_missing(warehouse: Warehouse, extractor: Extractor, articles: pd.DataFrame) -> int:
    """Store what the extractor finds in the articles that it has not read. Returns how many it failed on."""
    is_own = extractions.c.extractor == extractor.digest
    with warehouse.reading() as connection:
        done = set(connection.scalars(sa.select(extractions.c.digest).where(is_own)))
    missing = articles[~articles["digest"].isin(done)].drop_duplicates("digest")
    log.info("Extracting %s of %s articles", f"{len(missing):,}", f"{len(articles):,}")
    failed = 0
    for positions in in_batches(range(len(missing)), SAVED_AT_ONCE):
        part = missing.iloc[list(positions)]
        with warehouse.reading() as connection:
            results = list(extract_each(extractor, read_articles(connection, part)))
        failed += results.count(None)
        rows = [
            {"extractor": extractor.digest, "digest": digest}
            | found.model_dump(mode="json", include={"outbreak", "score", "events"})
            for digest, found in zip(part["digest"], results, strict=True)
            if found
        ]
        with warehouse.writing() as connection:
            connection.execute(extractions.delete().where(is_own, extractions.c.digest.in_(part["digest"])))
            if rows:
                connection.execute(extractions.insert(), rows)
    return failed


def forget_other_extractors(warehouse: Warehouse, extractor: Extractor) -> None:
    with warehouse.writing() as connection:
        connection.execute(extractions.delete().where(extractions.c.extractor != extractor.digest))
