"""A document as the models see it: sentences of tokens, with each entity one token."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from models.text import dates, numbers
from models.text.dates import When, match_date
from models.text.documents import Document
from models.text.gazetteer import NOWHERE, UNIT_WORDS, PlaceName, gazetteer
from models.text.numbers import Number, match_number
from models.text.vocabulary import Disease, Vocabulary
from models.text.words import WORD, fold, sentence_spans

Entity = Number | When | Disease | PlaceName

# Tables and lists arrive as one endless sentence, and some features cost the square of its length.
LONGEST_SENTENCE = 200
BEFORE_A_PLACE = frozenset("in at from near of to and around across outside between , ( - – — : ; /".split())
AFTER_A_PLACE = UNIT_WORDS | set("city town village area health hospital , : ( - – — ' has reports".split())
IN_A_NAME = re.compile(r"[A-Z]-|[A-Za-z]/")
STARTS_NUMBER_OR_DATE = numbers.FIRST_WORDS | dates.FIRST_WORDS


class Token(NamedTuple):
    """`word` is folded, or for an entity its class, such as <disease>. Offsets are into the sentence."""

    word: str
    start: int
    end: int
    entity: Entity | None


@dataclass(frozen=True)
class Sentence:
    """`start` is its offset into the document's text, and None in the title."""

    text: str
    start: int | None
    tokens: Sequence[Token]
    words: Sequence[str]

    def find[Wanted: Entity](self, kind: type[Wanted]) -> list[tuple[int, Wanted]]:
        return [(at, token.entity) for at, token in enumerate(self.tokens) if isinstance(token.entity, kind)]

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else "<edge>"


@dataclass(frozen=True)
class Reading:
    """`date` is the day of publication: the document's own, else that of a dateline."""

    document: Document
    date: dt.date | None
    sentences: Sequence[Sentence]

    @property
    def text(self) -> str:
        return f"{self.document.title}\n{self.document.text}".strip()


class Reader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.gazetteer = gazetteer()

    def read(self, document: Document) -> Reading:
        date = document.date or dateline(document.text)
        title = "" if document.text.lstrip().startswith(document.title) else document.title
        sentences = list(self.sentences(title, None, date))
        for start, end in sentence_spans(document.text):
            sentences += self.sentences(document.text[start:end], start, date)
        return Reading(document, date, sentences)

    def sentences(self, text: str, offset: int | None, published: dt.date | None) -> Iterator[Sentence]:
        matches = list(WORD.finditer(text))
        for first in range(0, len(matches), LONGEST_SENTENCE):
            part = matches[first : first + LONGEST_SENTENCE]
            start, end = part[0].start(), part[-1].end()
            tokens = list(self.tokens(part, published))
            words = [token.word for token in tokens]
            yield Sentence(text[start:end], None if offset is None else offset + start, tokens, words)

    def tokens(self, matches: Sequence[re.Match[str]], published: dt.date | None) -> Iterator[Token]:
        written = [match[0] for match in matches]
        words = [fold(word) for word in written]
        origin, start = matches[0].start(), 0
        while start < len(words):
            end, entity = self.match(words, written, start, published) or (start + 1, None)
            if isinstance(entity, Number) and is_in_a_name(matches[start]):
                entity = Number(entity.value, "other")
            word = words[start] if entity is None else word_for(entity, published)
            yield Token(word, matches[start].start() - origin, matches[end - 1].end() - origin, entity)
            start = end

    def match(
        self, words: Sequence[str], written: Sequence[str], start: int, published: dt.date | None
    ) -> tuple[int, Entity | None] | None:
        if not words[start]:  # An accent on its own.
            return None
        if disease := self.vocabulary.match(words, written, start):
            return disease
        if words[start] in STARTS_NUMBER_OR_DATE or words[start][0].isdigit():
            return match_date(words, written, start, published) or match_number(words, start)
        place = self.gazetteer.match(words, written, start)
        if place and place[1] is NOWHERE:
            return place[0], None
        return place if place and is_used_as_place(place[1], words, written, start, place[0]) else None


def is_in_a_name(number: re.Match[str]) -> bool:
    """As in DENV-3 and A/Texas/37."""
    return bool(IN_A_NAME.fullmatch(number.string, max(number.start() - 2, 0), number.start()))


def is_used_as_place(
    name: PlaceName, words: Sequence[str], written: Sequence[str], start: int, end: int
) -> bool:
    """Most surnames and many words are also small towns, so those need a context that says so."""
    after = words[end] if end < len(words) else ""
    if name.kind != "local" or after in UNIT_WORDS or words[end - 1] in UNIT_WORDS:
        return True
    if written[end - 1].isupper() and start > 0 and not written[start - 1].isupper():
        return words[start] in ("nsw", "nyc")
    follows_name = start > 1 and written[start - 1].istitle() and words[start - 1] not in BEFORE_A_PLACE
    if name.places[0].population > 500_000:
        return not follows_name or words[start - 1].endswith(
            ("north", "south", "east", "west", "ern", "tral")
        )
    if follows_name or (after and written[end].istitle() and after not in AFTER_A_PLACE):
        return False
    return (
        after in AFTER_A_PLACE
        if start == 0
        else words[start - 1] in BEFORE_A_PLACE or after in ("city", "town")
    )


def word_for(entity: Entity, published: dt.date | None) -> str:
    if isinstance(entity, When):
        return f"<{entity.age(published)}>"
    if isinstance(entity, Number):
        return "<number>" if entity.form in ("digits", "words") else f"<{entity.form}>"
    if isinstance(entity, Disease):
        return "<syndrome>" if entity.group == "syndromes" else "<disease>"
    return "<adjective>" if entity.kind == "adjective" else "<place>"


def dateline(text: str) -> dt.date | None:
    """Return the date that opens the text on a line of its own, or before a dash."""
    opening = re.split(r"\n|\s[-–—|]+\s", text.lstrip()[:40])[0]
    written = [match[0] for match in WORD.finditer(opening)]
    found = match_date([fold(word) for word in written], written, 0, None) if written else None
    return found[1].date if found and found[0] == len(written) and found[1].grain == "day" else None
