"""What every outbreak classifier provides, and the list of them."""

import pkgutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

from models.errors import TocsinError
from models.text.documents import Labelled
from models.text.options import TextOptions

if TYPE_CHECKING:
    import numpy as np

    from models.text.reading import Reading, Sentence

BASELINE = "svm"
DEFAULT = "encoder"
WITHOUT_ENCODER = "cues"
THRESHOLD = 0.5
METHODS = {
    "encoder": "models.text.occurrence:EncoderClassifier",
    "cues": "models.text.occurrence:CueClassifier",
    "convnet-doc": "models.text.paper.convnet:ConvNetDocClass",
    "convnet-sen": "models.text.paper.convnet:ConvNetSenClass",
    "bilstm-doc": "models.text.paper.bilstm:BiLstmDocClass",
    "bilstm-sen": "models.text.paper.bilstm:BiLstmSenClass",
    "naive-bayes": "models.text.paper.baselines:NaiveBayes",
    "svm": "models.text.paper.baselines:Svm",
    "forest": "models.text.paper.baselines:Forest",
}


@dataclass(frozen=True)
class Example:
    """`occurs` says of each sentence whether it reports a current occurrence, or is None if unknown."""

    labels: Labelled
    reading: Reading
    occurs: Sequence[bool | None]

    @property
    def outbreak(self) -> bool | None:
        return self.labels.outbreak


class Classifier(Protocol):
    @classmethod
    def fit(cls, examples: Sequence[Example], options: TextOptions) -> Self:
        """Some examples have only sentence labels, or only `outbreak`."""

    def scores(self, readings: Sequence[Reading]) -> np.ndarray:
        """Return the probability that each reports a current outbreak. A reading may have no sentences."""

    def save(self, folder: Path) -> None:
        """Write data, never code, into an empty folder."""

    @classmethod
    def read(cls, folder: Path) -> Self: ...


def classifier_class(method: str) -> type[Classifier]:
    if method not in METHODS:
        raise TocsinError(f"There is no news model '{method}'. Choose from: {', '.join(METHODS)}.")
    return pkgutil.resolve_name(METHODS[method])


def labelled_sentences(examples: Iterable[Example]) -> list[tuple[Sentence, bool]]:
    return [
        (sentence, occurs)
        for example in examples
        for sentence, occurs in zip(example.reading.sentences, example.occurs, strict=True)
        if occurs is not None
    ]
