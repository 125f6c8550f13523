"""The paper's two ways to use a network: on whole documents (DocClass) or on sentences (SenClass)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from safetensors.torch import load_file, save_file
from scipy.special import expit

from models.text.classifier import Example, labelled_sentences
from models.text.options import TextOptions
from models.text.paper.senclass import best_per_document, require_both_classes, sentence_texts
from models.text.paper.training import Network, Symbols, best_device, log_odds, train
from models.text.reading import Reading

FILE = "network.safetensors"
# One to learn from and one to validate on.
FEWEST_OF_A_CLASS = 2


@dataclass(frozen=True)
class NetworkClassifier:
    NETWORK: ClassVar[type[Network]]

    network: Network

    def save(self, folder: Path) -> None:
        self.network.save_symbols(folder)
        # Copied, because on a GPU an LSTM's weights share one block of memory, which safetensors refuses.
        save_file({name: w.cpu().clone() for name, w in self.network.state_dict().items()}, folder / FILE)

    @classmethod
    def read(cls, folder: Path) -> Self:
        network = cls.NETWORK.from_symbols(folder)
        network.load_state_dict(load_file(folder / FILE))
        return cls(network.to(best_device()))


class DocClass(NetworkClassifier):
    @classmethod
    def cut(cls, readings: Iterable[Reading]) -> list[Symbols]:
        return [cls.NETWORK.symbols(reading.text)[: cls.NETWORK.LONGEST_DOCUMENT] for reading in readings]

    @classmethod
    def fit(cls, examples: Sequence[Example], options: TextOptions) -> Self:
        judged = [example for example in examples if example.outbreak is not None]
        labels = [bool(example.outbreak) for example in judged]
        require_both_classes(labels, FEWEST_OF_A_CLASS, "documents")
        return cls(train(cls.NETWORK, cls.cut(example.reading for example in judged), labels, options))

    def scores(self, readings: Sequence[Reading]) -> np.ndarray:
        chances = expit(log_odds(self.network, self.cut(readings)))
        return chances * [bool(reading.sentences) for reading in readings]


class SenClass(NetworkClassifier):
    @classmethod
    def cut(cls, texts: Iterable[str]) -> list[Symbols]:
        return [cls.NETWORK.symbols(text)[: cls.NETWORK.LONGEST_SENTENCE] for text in texts]

    @classmethod
    def fit(cls, examples: Sequence[Example], options: TextOptions) -> Self:
        labelled = labelled_sentences(examples)
        labels = [occurs for _, occurs in labelled]
        require_both_classes(labels, FEWEST_OF_A_CLASS, "sentences")
        return cls(train(cls.NETWORK, cls.cut(sentence.text for sentence, _ in labelled), labels, options))

    def scores(self, readings: Sequence[Reading]) -> np.ndarray:
        odds = log_odds(self.network, self.cut(sentence_texts(readings)))
        return expit(best_per_document(readings, odds))
