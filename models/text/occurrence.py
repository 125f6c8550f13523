"""The default classifiers: sentences are judged one by one, and a document by its most telling ones.

`CueClassifier` reads words and entities, in English. `EncoderClassifier` also gives a few sentences of each
doubtful document to a pretrained multilingual encoder, which is too slow to read them all.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel
from scipy.special import expit

from models.text.classifier import Example, labelled_sentences
from models.text.linear import Logistic
from models.text.options import TextOptions
from models.text.reading import Reading, Sentence
from models.text.sentences import fit_sentence_model, is_english, occurrence_odds
from models.text.vocabulary import Disease

FOLDS = 4
MOST_READ = 80
SHORTEST = 20
# Beyond these log odds from its words, a document is not worth the encoder's time.
SURELY_NOT, SURELY = -5.0, 3.5
DENIES = re.compile(r"negative|ruled? out|\bden(y|ies|ied)\b|false|(does|did) not have|no (case|<disease>)")
OFF_TOPIC = 6.0
LEADING, STRONGEST, FOREIGN = 1, 2, 5


class Stored(BaseModel):
    def save(self, folder: Path) -> None:
        (folder / "classifier.json").write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "classifier.json").read_bytes())


class Evidence:
    """A document's sentences, without datelines and other scraps, and what the words of each suggest."""

    def __init__(self, reading: Reading, model: Logistic) -> None:
        opening = reading.sentences[:MOST_READ]
        self.sentences = [s for s in opening if len(s.text) >= SHORTEST and len(s.words) > 2] or list(opening)
        self.is_english = is_english(opening)
        self.odds = np.array([occurrence_odds(model, sentence) for sentence in self.sentences] or [-10.0])
        self.denies = any(DENIES.search(" ".join(sentence.words)) for sentence in self.sentences[:2])
        # News puts its point first, and the longer a page is, the likelier some sentence is to mislead.
        self.discounted = self.odds - 0.7 * np.log1p(np.arange(len(self.odds)))

    def features(self) -> dict[str, float]:
        ranked = np.sort(self.discounted)[::-1]
        ill = [odds for odds, s in zip(self.discounted, self.sentences, strict=False) if s.find(Disease)]
        return {
            "best": ranked[0],
            "best_three": ranked[:3].mean(),
            "lead": self.odds[:2].mean(),
            "mean": self.odds.mean(),
            "denies": 3 * self.denies,
            "names_disease": bool(ill),
            "best_with_disease": max(max(ill, default=-4), -4),
        }

    def telling(self) -> list[Sentence]:
        if not self.is_english:
            naming = [sentence for sentence in self.sentences[FOREIGN:] if sentence.find(Disease)]
            return self.sentences[:FOREIGN] + naming[:1]
        strongest = np.argsort(-self.discounted[LEADING:], kind="stable")[:STRONGEST] + LEADING
        return self.sentences[:LEADING] + [self.sentences[at] for at in strongest]


def chances(odds: Sequence[float] | np.ndarray, evidence: Sequence[Evidence]) -> np.ndarray:
    """The labelled negatives are mostly on disease, and real news is mostly not. This moves no verdict."""
    naming = np.array([sum(bool(s.find(Disease)) for s in found.sentences) for found in evidence])
    return expit(odds - np.less(odds, 0) * OFF_TOPIC / (1 + naming))


def folds(examples: Sequence[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
    """The document model must learn from verdicts on sentences that were not trained on."""
    for fold in range(FOLDS):
        rest = [e for at, e in enumerate(examples) if at % FOLDS != fold or e.outbreak is None]
        yield rest, [e for e in examples[fold::FOLDS] if e.outbreak is not None and e.reading.sentences]


def fit_document_model(rows: Sequence[tuple[dict[str, float], Example]]) -> Logistic:
    """Both classes weigh the same, whatever share of the labels they have."""
    share = sum(bool(example.outbreak) for _, example in rows) / len(rows)
    weights = [0.5 / (share if example.outbreak else 1 - share) for _, example in rows]
    return Logistic.fit(
        [row for row, _ in rows], [str(example.outbreak) for _, example in rows], 0.1, weights
    )


def held_out_evidence(examples: Sequence[Example]) -> list[list[tuple[Evidence, Example]]]:
    models = ((fit_sentence_model(rest), held) for rest, held in folds(examples))
    return [[(Evidence(example.reading, model), example) for example in held] for model, held in models]


class CueClassifier(Stored):
    sentences: Logistic
    document: Logistic

    @classmethod
    def fit(cls, examples: Sequence[Example], options: TextOptions) -> Self:
        return cls.from_evidence(examples, held_out_evidence(examples))

    @classmethod
    def from_evidence(
        cls, examples: Sequence[Example], held_out: list[list[tuple[Evidence, Example]]]
    ) -> Self:
        rows = [
            (found.features(), example) for fold in held_out for found, example in fold if found.is_english
        ]
        return cls(sentences=fit_sentence_model(examples), document=fit_document_model(rows))

    def odds(self, evidence: Evidence) -> float:
        return float(self.document.logits(evidence.features())[1])

    def scores(self, readings: Sequence[Reading]) -> np.ndarray:
        evidence = [Evidence(reading, self.sentences) for reading in readings]
        return chances([self.odds(found) for found in evidence], evidence)


class Meaning(BaseModel):
    """Whether a sentence reports a current occurrence, from the encoder's vector for it."""

    encoder: str
    weights: list[float]
    intercept: float

    @classmethod
    def fit(cls, examples: Sequence[Example], encoder: str) -> Self:
        from sklearn.linear_model import LogisticRegression

        labelled = labelled_sentences(examples)
        vectors = encode(encoder, [sentence for sentence, _ in labelled], remember=True)
        fitted = LogisticRegression(alpha=0.1, max_iter=500).fit(vectors, [occurs for _, occurs in labelled])
        return cls(encoder=encoder, weights=fitted.coef_[0].tolist(), intercept=fitted.intercept_[0])

    def features(self, evidence: Sequence[Evidence], remember: bool = False) -> list[dict[str, float]]:
        telling = [found.telling() for found in evidence]
        vectors = encode(self.encoder, [sentence for own in telling for sentence in own], remember)
        odds = np.split(vectors @ self.weights + self.intercept, np.cumsum([len(own) for own in telling]))
        return [
            {"meant_best": own.max(), "meant_mean": own.mean(), "meant_lead": own[0]} for own in odds[:-1]
        ]


def encode(encoder: str, sentences: Sequence[Sentence], remember: bool) -> np.ndarray:
    from models.text.encoder import (
        load_encoder,  # It takes seconds, and a week of clear cases never needs it.
    )

    return load_encoder(encoder).encode([sentence.text for sentence in sentences], remember)


class EncoderClassifier(Stored):
    cues: CueClassifier
    meaning: Meaning
    english: Logistic
    foreign: Logistic

    @classmethod
    def fit(cls, examples: Sequence[Example], options: TextOptions) -> Self:
        meaning, held_out = Meaning.fit(examples, options.encoder), held_out_evidence(examples)
        english, foreign = [], []
        for (rest, _), held in zip(folds(examples), held_out, strict=True):
            meant = Meaning.fit(rest, options.encoder).features([found for found, _ in held], remember=True)
            for (found, example), row in zip(held, meant, strict=True):
                foreign.append((row, example))  # The encoder places a translation near its original.
                if found.is_english:
                    english.append((found.features() | row, example))
        cues = CueClassifier.from_evidence(examples, held_out)
        return cls(
            cues=cues,
            meaning=meaning,
            english=fit_document_model(english),
            foreign=fit_document_model(foreign),
        )

    def scores(self, readings: Sequence[Reading]) -> np.ndarray:
        evidence = [Evidence(reading, self.cues.sentences) for reading in readings]
        odds = np.array([self.cues.odds(found) for found in evidence])
        doubtful = [
            at
            for at, found in enumerate(evidence)
            if found.sentences and (not found.is_english or found.denies or SURELY_NOT < odds[at] < SURELY)
        ]
        meant = self.meaning.features([evidence[at] for at in doubtful]) if doubtful else []
        for at, row in zip(doubtful, meant, strict=True):
            model = self.english if evidence[at].is_english else self.foreign
            odds[at] = model.logits(evidence[at].features() | row)[1]
        return chances(odds, evidence)
