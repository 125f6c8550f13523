"""What each revision changed is worked out once and stored, so that a week parses only what is new."""

import logging
import zlib
from itertools import groupby

import sqlalchemy as sa

from models.wikipedia.revisions import Changes, Edit
from pipelines.clock import RunTime
from pipelines.digests import digest_of
from pipelines.products.wikipedia.articles import Article, Held
from pipelines.products.wikipedia.inputs import article_keys, read_article
from pipelines.products.wikipedia.model import Model
from pipelines.warehouse.database import Warehouse, in_batches
from pipelines.warehouse.pieces import stored_texts
from pipelines.warehouse.schema import revision_changes

log = logging.getLogger(__name__)

SAVED_AT_ONCE = 200


def steps_of(article: Article) -> list[str | None]:
    """Name each visible revision together with the visible one before it. The others have no name."""
    steps, before = list[str | None](), ""
    for held in article.held:
        content = held.content
        if content.pieces is None:
            steps.append(None)
            continue
        own = digest_of(
            content.article, f"{content.revision} {content.time or article.today}", *content.pieces
        )
        steps.append(digest_of(before, own))
        before = own
    return steps


def _stored(connection: sa.Connection, model: str, steps: list[str | None], column: str) -> dict[str, bytes]:
    query = sa.select(revision_changes.c.step, revision_changes.c[column]).filter_by(model=model)
    parts = (query.where(revision_changes.c.step.in_(part)) for part in in_batches(filter(None, steps)))
    return {step: value for part in parts for step, value in connection.execute(part)}


def _unread(connection: sa.Connection, model: str, steps: list[str | None]) -> set[str]:
    return set(filter(None, steps)) - _stored(connection, model, steps, "model").keys()


def unread_articles(warehouse: Warehouse, time: RunTime, model: str) -> list[str]:
    with warehouse.reading() as connection:
        keys = article_keys(connection, time)
        return [k for k in keys if _unread(connection, model, steps_of(read_article(connection, k, time)))]


def read_new(warehouse: Warehouse, time: RunTime, model: Model, key: str) -> int:
    """Store the changes of the article's revisions that the model has not read. Returns how many."""
    with warehouse.reading() as connection:
        article = read_article(connection, key, time)
        steps = steps_of(article)
        unread = _unread(connection, model.digest, steps)
        log.info("%s: reading %s of %s revisions", article.name, f"{len(unread):,}", f"{len(steps):,}")
        reader, texts = model.article_reader(article.today), stored_texts(connection)
        visible = ((step, held) for step, held in zip(steps, article.held, strict=True) if step)
        before: Held | None = None
        for is_new, group in groupby(visible, lambda pair: pair[0] in unread):
            run = dict(group)
            if is_new:
                revisions = (held.revision(texts) for held in run.values())
                edits = reader.edits(revisions, before.revision(texts) if before else None)
                for batch in in_batches(zip(run, edits, strict=True), SAVED_AT_ONCE):
                    _save(warehouse, model.digest, {step: e.changes for step, e in batch if e.changes})
            *_, before = run.values()
    return len(unread)


def _save(warehouse: Warehouse, model: str, changes: dict[str, Changes]) -> None:
    rows = [
        {"model": model, "step": step, "changes": zlib.compress(own.model_dump_json().encode())}
        for step, own in changes.items()
    ]
    with warehouse.writing() as connection:  # A backfill may have read the same revisions meanwhile.
        same = revision_changes.delete().filter_by(model=model).where(revision_changes.c.step.in_(changes))
        connection.execute(same)
        connection.execute(revision_changes.insert(), rows)


def stored_edits(connection: sa.Connection, model: str, article: Article) -> list[Edit]:
    """Return the article's edits, as far as they have been read."""
    steps, edits = steps_of(article), []
    stored = _stored(connection, model, steps, "changes")
    for step, held in zip(steps, article.held, strict=True):
        if step and step not in stored:
            break
        changes = Changes.model_validate_json(zlib.decompress(stored[step])) if step else None
        edits.append(Edit(held.revision(), changes))
    return edits


def forget_other_models(warehouse: Warehouse, model: str) -> None:
    with warehouse.writing() as connection:
        connection.execute(revision_changes.delete().where(revision_changes.c.model != model))
