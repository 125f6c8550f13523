"""What the three baselines share: TF-IDF sentences, a grid search, and the step to a document's chance."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from models.text.classifier import Example
from models.text.options import TextOptions
from models.text.paper.senclass import best_per_document, require_both_classes, sentence_texts
from models.text.paper.tfidf import TfIdf
from models.text.reading import Reading

Weights = dict[str, np.ndarray]

FOLDS = 3
FILE = "classifier.npz"


@dataclass(frozen=True)
class TfIdfClassifier(ABC):
    """`calibration` is the slope and intercept that turn the best sentence's margin into log odds."""

    GRID: ClassVar[Sequence[float]]

    tfidf: TfIdf
    weights: Weights
    calibration: np.ndarray

    @staticmethod
    @abstractmethod
    def learn(rows: sparse.csr_matrix, labels: np.ndarray, setting: float, seed: int) -> Weights:
        """Return plain arrays, which outlive the version of scikit-learn that made them."""

    @staticmethod
    @abstractmethod
    def margins(weights: Weights, rows: sparse.csr_matrix) -> np.ndarray:
        """Return a number for each sentence, above 0 where it seems to report an occurrence."""

    @classmethod
    def fit(cls, examples: Sequence[Example], options: TextOptions) -> Self:
        # Counted by document, since a fold takes whole documents and must leave both classes to learn from.
        classes = [side for example in examples for side in (True, False) if side in example.occurs]
        require_both_classes(classes, FOLDS, "texts with sentences")
        texts = sentence_texts([example.reading for example in examples])
        occurs = [occurs for example in examples for occurs in example.occurs]
        known, labels = np.array([o is not None for o in occurs]), np.array([bool(o) for o in occurs])
        tfidf = TfIdf.fit([text for text, is_known in zip(texts, known, strict=True) if is_known])
        rows = tfidf.rows(texts)

        held_out = {setting: np.zeros(len(texts)) for setting in cls.GRID}
        for held in sentence_folds(examples):
            taught = known & ~held
            for setting, margins in held_out.items():
                weights = cls.learn(rows[taught], labels[taught], setting, options.seed)
                margins[held] = cls.margins(weights, rows[held])
        best = max(cls.GRID, key=lambda setting: roc_auc_score(labels[known], held_out[setting][known]))
        weights = cls.learn(rows[known], labels[known], best, options.seed)
        return cls(tfidf, weights, calibrate(examples, held_out[best]))

    def scores(self, readings: Sequence[Reading]) -> np.ndarray:
        margins = self.margins(self.weights, self.tfidf.rows(sentence_texts(readings)))
        slope, intercept = self.calibration
        return expit(best_per_document(readings, slope * margins + intercept))

    def save(self, folder: Path) -> None:
        arrays = {"terms": self.tfidf.terms, "idf": self.tfidf.idf, "calibration": self.calibration}
        np.savez_compressed(folder / FILE, allow_pickle=False, **arrays, **self.weights)

    @classmethod
    def read(cls, folder: Path) -> Self:
        with np.load(folder / FILE, allow_pickle=False) as stored:
            arrays = dict(stored)
        tfidf, calibration = TfIdf(arrays.pop("terms"), arrays.pop("idf")), arrays.pop("calibration")
        return cls(tfidf, arrays, calibration)


def sentence_folds(examples: Sequence[Example]) -> list[np.ndarray]:
    """Return a mask of sentences for each fold. Examples are dealt out whole, like with like."""
    kinds = [(True in example.occurs, False in example.occurs) for example in examples]
    fold_of = np.empty(len(examples), int)
    fold_of[sorted(range(len(examples)), key=kinds.__getitem__)] = np.arange(len(examples)) % FOLDS
    by_sentence = np.repeat(fold_of, [len(example.occurs) for example in examples])
    return [by_sentence == fold for fold in range(FOLDS)]


def calibrate(examples: Sequence[Example], held_out: np.ndarray) -> np.ndarray:
    """The best of many sentences is often above 0 by chance, so documents decide where 0.5 lies."""
    best = best_per_document([example.reading for example in examples], held_out)
    judged = [at for at, e in enumerate(examples) if e.outbreak is not None and e.reading.sentences]
    outbreaks = [examples[at].outbreak for at in judged]
    if len(set(outbreaks)) == 2:
        fitted = LogisticRegression(alpha=0.1, class_weight="balanced").fit(best[judged, None], outbreaks)
        if fitted.coef_.item() > 0:
            return np.array([fitted.coef_.item(), fitted.intercept_.item()])
    return np.array([1.0, 0.0])
