"""The count recogniser: a CRF with IOB tags finds cases, deaths and hospitalisations in a sentence.

Boosted trees give a second opinion on each number, and a third model says whether each is cumulative,
new, a part of a total, or background.
"""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pycrfsuite
from pydantic import BaseModel

from models.text.classifier import Example
from models.text.count_features import FEATURES
from models.text.documents import KINDS, Basis, Count, Kind
from models.text.linear import Logistic, present
from models.text.numbers import Number
from models.text.reading import Sentence
from models.text.sentences import is_english
from models.text.trees import Trees

TRAINING = {"c1": 0.2, "c2": 0.3, "max_iterations": 50}
BOOSTING = {
    "objective": "multiclass",
    "num_class": len(KINDS) + 1,
    "learning_rate": 0.1,
    "min_data_in_leaf": 5,
}
ROUNDS = 160
TREES_SHARE = 0.7
# The best F1 comes from accepting a count at somewhat less than even odds.
ACCEPT = 0.45
UNLIKELY = 0.01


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


class NumberModels(BaseModel):
    """`kinds` is a second opinion beside the CRF's, which the paper's features go without."""

    kinds: Trees | None
    bases: Logistic


class CountTagger:
    def __init__(self, features: str, crf: bytes, numbers: NumberModels) -> None:
        self.features, self.crf, self.numbers = features, crf, numbers
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(self.crf)  # It does not copy them, so `crf` must outlive it.
        self.known = set(self.tagger.labels())

    @classmethod
    def fit(cls, examples: Sequence[Example], features: str) -> Self:
        trainer = pycrfsuite.Trainer(params=TRAINING, verbose=False)
        rows, kinds, basis_rows, bases = [], [], [], []
        for example in examples:
            for sentence, counts in placed_counts(example):
                seen = FEATURES[features](sentence)
                trainer.append(seen, iob_tags(sentence, counts))
                for at, _ in candidates(sentence):
                    count = counts.get(at)
                    rows.append(present(seen[at]))
                    kinds.append(KINDS.index(count.kind) if count else len(KINDS))
                    if count and count.basis:
                        basis_rows.append(basis_features(sentence, at, seen[at]))
                        bases.append(count.basis)
        numbers = NumberModels(
            kinds=None if features == "paper" else Trees.fit(rows, kinds, BOOSTING, ROUNDS),
            bases=Logistic.fit(basis_rows, bases, c=0.5),
        )
        with tempfile.TemporaryDirectory() as scratch:
            trainer.train(f"{scratch}/crf")
            return cls(features, Path(scratch, "crf").read_bytes(), numbers)

    def mentions(self, sentences: Sequence[Sentence]) -> list[list[Mention]]:
        """Return, for each sentence, every number that might be a count."""
        tagged = [(line, *each) for line, sentence in enumerate(sentences) for each in self.tag(sentence)]
        chances = np.array([own for *_, own in tagged])
        if tagged and self.numbers.kinds:
            second = self.numbers.kinds.predict([present(seen) for *_, seen, _ in tagged])[:, : len(KINDS)]
            chances += TREES_SHARE * (second - chances)
        found: list[list[Mention]] = [[] for _ in sentences]
        for (line, at, end, number, seen, _), own in zip(tagged, chances.tolist(), strict=True):
            if sum(own) >= UNLIKELY or number.form == "ordinal":
                bases: dict = self.numbers.bases.chances(basis_features(sentences[line], at, seen))
                kinds = dict(zip(KINDS, own, strict=True))
                found[line].append(Mention(sentences[line], at, end, number, kinds, bases))
        return found

    def tag(self, sentence: Sentence) -> Iterator[tuple[int, int, Number, list[str], list[float]]]:
        """Yield each number's token, its phrase's end, itself, its features and the CRF's chances."""
        if not (numbers := candidates(sentence)):
            return
        seen = FEATURES[self.features](sentence)
        tags = [*self.tagger.tag(seen), "O"]
        for at, number in numbers:
            chances = [self.tagger.marginal(f"B-{k}", at) if f"B-{k}" in self.known else 0.0 for k in KINDS]
            last = next(end for end in range(at, len(tags)) if tags[end + 1][0] != "I")
            yield at, sentence.tokens[last].end, number, seen[at], chances

    def counts(self, sentences: Sequence[Sentence]) -> list[Count]:
        return [found.as_count() for own in self.mentions(sentences) for found in own if found.kind]

    def save(self, folder: Path) -> None:
        (folder / f"{self.features}.crfsuite").write_bytes(self.crf)
        (folder / "numbers.json").write_text(self.numbers.model_dump_json(), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        crf = next(folder.glob("*.crfsuite"))
        numbers = NumberModels.model_validate_json((folder / "numbers.json").read_bytes())
        return cls(crf.stem, crf.read_bytes(), numbers)


def candidates(sentence: Sentence) -> list[tuple[int, Number]]:
    return [(at, number) for at, number in sentence.find(Number) if number.form != "other"]


def basis_features(sentence: Sentence, at: int, seen: Sequence[str]) -> dict[str, float]:
    words = sentence.words
    return present(
        [
            *seen,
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
