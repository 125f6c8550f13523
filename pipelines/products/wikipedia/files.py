"""Articles, official totals and training sentences from files alone."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from models.errors import TocsinError
from models.known import FACT_KEY
from models.text.documents import Document, Labelled
from models.wikipedia.reader import MOST_CHARACTERS
from pipelines import clock
from pipelines.digests import digest_of
from pipelines.products.wikipedia.articles import Article
from pipelines.products.wikipedia.model import Model
from pipelines.quality.rows import refuse_if_mostly_bad, with_problem, without_repeats
from pipelines.sources import official
from pipelines.sources.disk import opened, read_file
from pipelines.sources.wikipedia.content import SEPARATOR
from pipelines.sources.wikipedia.files import revision_rows
from pipelines.warehouse.pieces import Pieces, Texts

log = logging.getLogger(__name__)

MOST_LOGGED = 3


def read_articles(paths: Sequence[Path], max_bad_share: float) -> tuple[list[Article], Texts]:
    """The revisions of one article may be spread over the files, in any order and with repeats."""
    pieces: Pieces = {}
    parts = []
    for path in paths:
        with opened(path) as stream:
            rows = revision_rows(path.name, stream, pieces)
        if rows.empty:
            log.warning("%s holds no revisions.", path)
            continue
        rows = with_problem(rows, rows["characters"] > MOST_CHARACTERS, "It is longer than MediaWiki allows")
        parts.append(_good(rows.assign(variable=rows["id"]), path, max_bad_share, "revisions"))
    if not pieces:
        raise TocsinError(
            "The files hold no revision's text. Ask the API for `rvprop=ids|timestamp|content`."
        )
    rows, now = pd.concat(parts, ignore_index=True), clock.now()
    articles = [
        Article.of((row.key, row.content, now, 0) for row in own.itertuples())
        for _, own in rows.groupby(rows["key"].str.rpartition(SEPARATOR)[0], sort=False)
    ]
    return articles, Texts(lambda _: pieces)


def read_official(path: Path | None, max_bad_share: float) -> pd.DataFrame:
    if path is None:
        return pd.DataFrame(columns=[*FACT_KEY, "value"])
    rows = without_repeats(official.parse(read_file(path)))
    rows = with_problem(rows, rows["value"] < 0, "A running total cannot be negative")
    return _good(rows, path, max_bad_share, "values").sort_values("released", na_position="first")


def _good(rows: pd.DataFrame, path: Path, max_bad_share: float, noun: str) -> pd.DataFrame:
    if rows.empty:
        raise TocsinError(f"{path} holds no {noun}.")
    try:
        refuse_if_mostly_bad(rows, max_bad_share, noun)
    except TocsinError as error:
        raise TocsinError(f"{path}: {error}") from error
    bad = rows[rows["problem"] != ""]
    for row in bad.head(MOST_LOGGED).itertuples():
        log.warning("%s: left out %s of the %s, as at %s: %s", path, len(bad), noun, row.line, row.problem)
    return rows[rows["problem"] == ""]


def draft_labels(article: Article, texts: Texts, model: Model) -> Iterator[Labelled]:
    """The paper's training sentences, with the counts that the model finds in them."""
    for sentence in model.article_reader(article.today).training_sentences(article.revisions(texts)):
        name = f"{article.name} {digest_of(sentence)[:10]}"
        counts = model.tagger.counts(model.reader.read(Document(id=name, text=sentence)).sentences)
        yield Labelled(id=name, text=sentence, counts=tuple(counts))
