"""From an article's edits to its figures, their daily form and their errors, each led back to a revision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from models.text.gazetteer import NOWHERE, gazetteer
from models.text.reading import Reader
from models.text.vocabulary import Vocabulary
from models.text.words import words_of
from models.wikipedia.comparison import Totals, daily, version_errors
from models.wikipedia.history import history
from models.wikipedia.reverts import bad_edits
from models.wikipedia.revisions import Edit
from models.wikipedia.subject import Subject, subject_of
from pipelines.products.wikipedia.articles import Article, Held
from pipelines.sources.official import OF_DISEASE
from pipelines.warehouse.pieces import Texts

PLACE_TYPES = {"country": "str", "precision": "str", "latitude": "float64", "longitude": "float64"}


class Results(NamedTuple):
    history: pd.DataFrame
    daily: pd.DataFrame
    errors: pd.DataFrame


def results_of(
    article: Article, edits: Sequence[Edit], texts: Texts, reader: Reader, official: pd.DataFrame
) -> Results:
    """`official` has `location, variable, date, value`."""
    subject = _subject(article, edits, texts, reader)
    edits = [Edit(replace(e.revision, id=n), e.changes) for e, n in zip(edits, _by_id(article), strict=False)]
    figures = history(edits, subject)
    official = official[official["location"].isin(figures["place"])]
    errors = version_errors(edits, subject, _totals_for(subject.disease, official, reader.vocabulary))
    return Results(*(_described(rows, article, subject) for rows in (figures, daily(figures), errors)))


def joined(results: Sequence[Results]) -> Results:
    return Results(*(pd.concat(parts, ignore_index=True) for parts in zip(*results, strict=True)))


def _by_id(article: Article) -> dict[int, Held]:
    """A revision with no id goes by a negative one, until its figures have been led back to it."""
    return {held.content.revision or -at: held for at, held in enumerate(article.held, 1)}


def _subject(article: Article, edits: Sequence[Edit], texts: Texts, reader: Reader) -> Subject:
    """A vandal's text does not say what the article is about."""
    bad = bad_edits(edits)
    sound = [at for at, edit in enumerate(edits) if edit.changes and at not in bad]
    text = article.held[sound[-1]].revision(texts).text if sound else None
    return subject_of(article.newest.title or None, text or "", reader, fallback=article.name)


def _totals_for(
    disease: str | None, official: pd.DataFrame, vocabulary: Vocabulary
) -> dict[tuple[str, str], Totals]:
    """A series of the article's disease goes before one that names none."""
    tied, untied = dict[tuple[str, str], Totals](), dict[tuple[str, str], Totals]()
    for (place, variable), rows in official.groupby(["location", "variable"]):
        written, _, measure = variable.rpartition(OF_DISEASE)
        named = vocabulary.resolve(written)
        if not written or (named and disease in vocabulary.family(named.name)):
            totals = dict(zip(rows["date"].dt.date, rows["value"], strict=True))
            (tied if written else untied)[place, measure] = totals
    return untied | tied


def is_inland(name: str, country: str) -> bool:
    found = gazetteer().phrases.meanings.get(words_of(name), NOWHERE)
    return any(place.country == country and place.precision != "country" for place in found.places)


def _described(rows: pd.DataFrame, article: Article, subject: Subject) -> pd.DataFrame:
    """Only countries and the article's own place are located, since other names may be of anywhere."""
    places = {place.name: place for place in gazetteer().countries.values()}
    if subject.place:  # In an article on the United States, Georgia is a state.
        places = {name: own for name, own in places.items() if not is_inland(name, subject.place.country)}
    places |= {subject.whole: subject.place} if subject.place else {}
    located = pd.DataFrame(list(places.values()), list(places))[list(PLACE_TYPES)]
    by_id = _by_id(article)
    sources = [by_id[revision] for revision in rows["revision"]]
    described = rows.join(located, on="place").assign(
        article=subject.title,
        article_key=article.newest.article,
        disease=subject.disease,
        revision=rows["revision"].where(rows["revision"] > 0),
        url=[article.url(held.content.revision) for held in sources],
        known_at=[held.known_at for held in sources],
        load_id=[held.load_id for held in sources],
    )
    if subject.place:  # A sentence on another country mostly tells where a case came from.
        is_aside = (described["origin"] == "prose") & (described["country"] != subject.place.country)
        described["precision"] = described["precision"].mask(is_aside)
    texts = dict.fromkeys(["article", "article_key", "disease", "url"], "str")
    return described.astype(PLACE_TYPES | texts | {"known_at": "datetime64[us]", "load_id": "int64"})
