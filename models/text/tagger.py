"""The count recogniser: a CRF with IOB tags finds cases, deaths and hospitalisations in a sentence.

A second model says whether each is cumulative, new, a part of a total, or background.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pycrfsuite

from models.text.classifier import Example
from models.text.count_features import FEATURES, number_features
from models.text.cues import cue
from models.text.documents import KINDS, Basis, Count, Kind
from models.text.linear import Logistic, present
from models.text.numbers import Number
from models.text.reading import Sentence
from models.text.sentences import is_english

TRAINING = {"c1": 0.02, "c2": 0.3, "max_iterations": 60}
# The best F1 comes from accepting a count at somewhat less than even odds.
ACCEPT = 0.42


@dataclass(frozen=True)
class Mention:
    """A number in a sentence, with its chance of being each kind of count, and on each basis."""

    sentence: Sentence
    at: int
    end: int
    number: Number
    kinds: dict[Kind, float]
    bases: dict[Basis, float]

    @property
    def kind(self) -> Kind | None:
        best = max(KINDS, key=self.kinds.__getitem__)
        return best if self.number.can_count and self.kinds[best] >= ACCEPT else None

    @property
    def basis(self) -> Basis:
        return max(self.bases, key=self.bases.__getitem__)

    def as_count(self) -> Count:
        assert self.kind is not None
        offset, tokens = self.sentence.start, self.sentence.tokens
        start, end = (None, None) if offset is None else (offset + tokens[self.at].start, offset + self.end)
        return Count(kind=self.kind, value=self.number.value, start=start, end=end, basis=self.basis)


class CountTagger:
    def __init__(self, features: str, crf: bytes, bases: Logistic) -> None:
        self.features, self.crf, self.bases = features, crf, bases
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(self.crf)  # It does not copy them, so `crf` must outlive it.
        self.known = set(self.tagger.labels())

    @classmethod
    def fit(cls, examples: Sequence[Example], features: str) -> Self:
        trainer = pycrfsuite.Trainer(params=TRAINING, verbose=False)
        rows: list[dict[str, float]] = []
        bases: list[str] = []
        for example in examples:
            for sentence, counts in placed_counts(example):
                trainer.append(FEATURES[features](sentence), iob_tags(sentence, counts))
                stated = {at: count.basis for at, count in counts.items() if count.basis}
                rows += [basis_features(sentence, at) for at in stated]
                bases += stated.values()
        with tempfile.TemporaryDirectory() as scratch:
            trainer.train(f"{scratch}/crf")
            return cls(features, Path(scratch, "crf").read_bytes(), Logistic.fit(rows, bases, c=0.5))

    def mentions(self, sentence: Sentence) -> list[Mention]:
        """Return every number that might be a count."""
        numbers = [(at, number) for at, number in sentence.find(Number) if number.form != "other"]
        if not numbers:
            return []
        tags = [*self.tagger.tag(FEATURES[self.features](sentence)), "O"]
        found = []
        for at, number in numbers:
            kinds = {k: self.tagger.marginal(f"B-{k}", at) if f"B-{k}" in self.known else 0.0 for k in KINDS}
            if sum(kinds.values()) < 0.01 and number.form != "ordinal":
                continue
            last = next(end for end in range(at, len(tags)) if tags[end + 1][0] != "I")
            bases: dict = self.bases.chances(basis_features(sentence, at))
            found.append(Mention(sentence, at, sentence.tokens[last].end, number, kinds, bases))
        return found

    def counts(self, sentences: Iterable[Sentence]) -> list[Count]:
        return [found.as_count() for sentence in sentences for found in self.mentions(sentence) if found.kind]

    def save(self, folder: Path) -> None:
        (folder / f"{self.features}.crfsuite").write_bytes(self.crf)
        (folder / "bases.json").write_text(self.bases.model_dump_json(), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        crf = next(folder.glob("*.crfsuite"))
        return cls(
            crf.stem, crf.read_bytes(), Logistic.model_validate_json((folder / "bases.json").read_bytes())
        )


def basis_features(sentence: Sentence, at: int) -> dict[str, float]:
    words = sentence.words
    return present(
        [
            *number_features(sentence, [cue(word) for word in words], at),
            *(f"earlier={word}" for word in words[max(at - 25, 0) : at]),
            *(f"later={word}" for word in words[at + 1 : at + 25]),
            f"numbers_before={min(words[:at].count('<number>'), 3)}",
        ]
    )


def placed_counts(example: Example) -> Iterator[tuple[Sentence, dict[int, Count]]]:
    """Yield each sentence with a number, and its counts by token. One with no offsets goes by value."""
    if example.labels.counts is None or not is_english(example.reading.sentences):
        return
    unplaced = list(example.labels.counts)
    for sentence in example.reading.sentences:
        placed = {}
        for at, number in sentence.find(Number):
            if count := next(
                (c for c in unplaced if c.value == number.value and covers(c, sentence, at)), None
            ):
                placed[at] = count
                unplaced.remove(count)
        if sentence.find(Number):
            yield sentence, placed


def covers(count: Count, sentence: Sentence, at: int) -> bool:
    if count.start is None or count.end is None:
        return True
    return (
        sentence.start is not None and count.start <= sentence.start + sentence.tokens[at].start < count.end
    )


def iob_tags(sentence: Sentence, counts: dict[int, Count]) -> list[str]:
    tags = ["O"] * len(sentence.tokens)
    for at, count in sorted(counts.items()):
        tags[at] = f"B-{count.kind}"
        for inside in range(at + 1, len(tags)):
            if count.start is None or not covers(count, sentence, inside):
                break
            tags[inside] = f"I-{count.kind}"
    return tags
