"""The counts in a paragraph, found by the recogniser that reads the news."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from models.text.cues import cue
from models.text.dates import When
from models.text.documents import Kind
from models.text.gazetteer import PlaceName
from models.text.numbers import Number
from models.text.reading import Reader, Sentence
from models.text.sentences import is_english
from models.text.tagger import CountTagger, Mention
from models.text.words import sentence_spans
from models.wikipedia.days import UNDATED, Calendar, is_on_calendar
from models.wikipedia.labels import place_name, section_place
from models.wikipedia.revisions import MOST_PEOPLE, Basis, Series, Statement, stated

STARTS = frozenset({"since", "from", "between", "until"})
ENDS_A_CLAUSE = frozenset(", ; ( ) including while bringing with which but".split())
SOME_PEOPLE = frozenset(
    """active recovered imported workers staff doctors nurses professionals children inmates prisoners
    estimated projected predicted""".split()
)
STAYING = frozenset("stayed staying stay lived living travelled traveled holiday".split())
WORLD = "World"
LIST_MARK = re.compile(r"^[*#:;]+\s*")


class Counted(NamedTuple):
    measure: Kind
    basis: Basis
    value: int
    place: str | None
    when: When | None


class Told(NamedTuple):
    """The sentence hands its date, and its country if it has one, on to the next."""

    counts: list[Counted]
    when: When | None
    country: str | None
    parts: list[Sentence]


def sentences_of(paragraph: str) -> list[str]:
    text = LIST_MARK.sub("", paragraph)
    return [text[start:end].strip() for start, end in sentence_spans(text)]


class ProseReader:
    def __init__(self, reader: Reader, tagger: CountTagger) -> None:
        self.reader, self.tagger = reader, tagger
        self.told = lru_cache(maxsize=2**13)(self.read_sentence)

    def statements(self, paragraph: str, headings: Sequence[str], calendar: Calendar) -> Iterator[Statement]:
        place, when = section_place(headings), None
        sentences = [self.told(text) for text in sentences_of(paragraph)]
        if not is_english([part for told in sentences for part in told.parts]):
            return
        for told in sentences:
            for count in told.counts:
                series = Series("prose", count.place or place, count.measure, count.basis)
                yield stated(series, count.value, calendar.day(count.when or when), is_latest=True)
            when, place = told.when or when, told.country or place

    def read_sentence(self, text: str) -> Told:
        sentences = [as_of_its_day(sentence) for sentence in self.reader.sentences(text, None, UNDATED)]
        counts = [
            count
            for mentions in self.tagger.mentions(sentences)
            for mention in mentions
            if (count := counted(mention, basis_of(mention, mentions)))
        ]
        when = next((when for sentence in sentences for _, when in dates_of(sentence)), None)
        countries = {name for sentence in sentences for name in countries_in(sentence)}
        is_on_one = len(countries) == 1 and any(count.place in countries for count in counts)
        return Told(counts, when, countries.pop() if is_on_one else None, sentences)


def as_of_its_day(sentence: Sentence) -> Sentence:
    """A timeline tells each day as the news did then, so its dates are not those of the distant past."""
    words = [
        "<now>" if isinstance(token.entity, When) and token.entity.grain != "year" else token.word
        for token in sentence.tokens
    ]
    return replace(sentence, words=words)


def countries_in(sentence: Sentence) -> set[str]:
    return {name.places[0].name for _, name in sentence.find(PlaceName) if name.kind == "country"}


def dates_of(sentence: Sentence) -> list[tuple[int, When]]:
    return [
        (at, when)
        for at, when in sentence.find(When)
        if is_on_calendar(when, written(sentence, at)) and sentence.word(at - 1) not in STARTS
        if not (sentence.word(at - 1) in ("and", "to") and sentence.word(at - 3) in STARTS and at > 4)
    ]


def written(sentence: Sentence, at: int) -> str:
    return sentence.text[sentence.tokens[at].start : sentence.tokens[at].end]


def basis_of(mention: Mention, others: Sequence[Mention]) -> str:
    """The tagger's, but for the ways in which an encyclopedia differs from the news."""
    sentence, words = mention.sentence, mention.sentence.words
    if mention.basis == "part" and len(countries_in(sentence)) > 1 and "new" not in words:
        return "cumulative"  # One country's share of a total is its own total.
    if mention.basis == "background" and words[0] in ("by", "as") and "<now>" in words[:3]:
        return "background" if "<old>" in words or "USUAL" in map(cue, words) else "cumulative"
    # "3,728 cases and 53 deaths, with 198 new cases"
    marked = next((m for m in others if m.kind and cue(sentence.word(m.at + 1)) == "NEW"), None)
    earlier = [m for m in others if marked and m.at < marked.at]
    has_total = any(
        marked and m.kind == marked.kind and m.number.value > marked.number.value for m in earlier
    )
    return "cumulative" if mention.basis == "new" and has_total and mention in earlier else mention.basis


def counted(mention: Mention, basis: str) -> Counted | None:
    sentence, at = mention.sentence, mention.at
    if mention.kind is None or basis not in ("cumulative", "new") or mention.number.value >= MOST_PEOPLE:
        return None
    clause = clause_after(sentence, at)
    own = [*sentence.words[max(at - 2, 0) : at], *(sentence.words[near] for near in clause[:4])]
    if SOME_PEOPLE.intersection(own) or mention.number.form == "nothing":
        return None
    dates = dates_of(sentence)
    when = [
        *(when for near, when in dates if near in clause and sentence.word(near - 1) in ("on", "of", "by")),
        *(when for near, when in reversed(dates) if near < at and sentence.word(near - 1) in ("of", "by")),
        *(when for _, when in dates),
        None,
    ][0]
    place = place_of(sentence, at, clause)
    # "Six deaths in Blida" usually breaks down the day's figure.
    is_local = place not in (None, WORLD, *countries_in(sentence))
    if is_local and basis != "new" and "TOTAL" not in map(cue, sentence.words[: clause.stop]):
        return None
    return Counted(mention.kind, "new" if basis == "new" else "cumulative", mention.number.value, place, when)


def clause_after(sentence: Sentence, at: int) -> range:
    ends = (end for end in range(at + 1, len(sentence.words)) if sentence.words[end] in ENDS_A_CLAUSE)
    return range(at + 1, next(ends, len(sentence.words)))


def place_of(sentence: Sentence, at: int, clause: range) -> str | None:
    """A place in the count's own clause, else the one that the sentence is about, else its one country."""
    if {"worldwide", "globally"}.intersection(sentence.words[max(at - 6, 0) : clause.stop]):
        return WORLD
    names = [
        (near, name)
        for near, name in sentence.find(PlaceName)
        if name.kind != "adjective" and sentence.word(near - 1) not in ("from", "to")
        if sentence.word(near - 2) not in STAYING
    ]
    first_number = sentence.find(Number)[0][0]
    countries = [(near, name) for near, name in names if name.kind == "country" and near < at]
    candidates = [
        *(
            (near, name)
            for near, name in names
            if near in clause and sentence.word(near - 1) in ("in", "the")
        ),
        *countries[-1:],
        *((near, name) for near, name in names if near < first_number),
    ]
    return next((place_name(name, written(sentence, near)) for near, name in candidates), None)
