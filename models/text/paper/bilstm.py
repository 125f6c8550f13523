"""The word BiLSTM: two layers on fixed pretrained vectors, each with dropout, then two dense layers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import nn

from models.text.options import TextOptions
from models.text.paper.network_classifier import DocClass, SenClass
from models.text.paper.training import Network, Symbols
from models.text.paper.word_vectors import WordVectors
from models.text.words import words_of

HIDDEN, DENSE = 64, 64
DROPOUT = 0.5


class BothWays(nn.Module):
    """torch's own bidirectional LSTM reads the padding unless it is packed, and that is slow on a CPU."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.onwards = nn.LSTM(width, HIDDEN, batch_first=True)
        self.backwards = nn.LSTM(width, HIDDEN, batch_first=True)

    def forward(self, states: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        backwards = reverse(self.backwards(reverse(states, lengths))[0], lengths)
        return torch.cat([self.onwards(states)[0], backwards], 2)


def reverse(states: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    """Turn each text round, leaving its padding at the end."""
    texts, steps = (torch.arange(size, device=states.device) for size in states.shape[:2])
    return states[texts[:, None], (lengths[:, None] - 1 - steps) % len(steps)]


class BiLstm(Network):
    BATCH = 128
    LONGEST_DOCUMENT = 800
    LONGEST_SENTENCE = 128

    def __init__(self, vectors: WordVectors) -> None:
        super().__init__()
        self.vectors = vectors
        self.layers = nn.ModuleList([BothWays(vectors.width), BothWays(2 * HIDDEN)])
        self.dropout = nn.Dropout(DROPOUT)
        self.dense = nn.Sequential(nn.Linear(2 * HIDDEN, DENSE), nn.ReLU(), nn.Linear(DENSE, 1))

    @staticmethod
    def symbols(text: str) -> Symbols:
        return words_of(text) or (".",)

    @classmethod
    def untrained(cls, texts: Sequence[Symbols], options: TextOptions) -> Self:
        return cls(WordVectors.for_words({word for text in texts for word in text}, options))

    def forward(self, texts: Sequence[Symbols]) -> torch.Tensor:
        lengths = torch.tensor([len(text) for text in texts], device=self.device)
        vectors = torch.from_numpy(self.vectors.padded(texts)).to(self.device)
        # Sources of vectors differ widely in scale, and the learning rate is fixed.
        states = nn.functional.layer_norm(vectors, [self.vectors.width])
        first, second = self.layers
        states = second(self.dropout(first(states, lengths)), lengths)
        is_padding = torch.arange(states.shape[1], device=self.device) >= lengths[:, None]
        strongest = states.masked_fill(is_padding[..., None], -torch.inf).amax(1)
        return self.dense(self.dropout(strongest))[:, 0]

    def save_symbols(self, folder: Path) -> None:
        self.vectors.save(folder)

    @classmethod
    def from_symbols(cls, folder: Path) -> Self:
        return cls(WordVectors.read(folder))


class BiLstmDocClass(DocClass):
    NETWORK = BiLstm


class BiLstmSenClass(SenClass):
    NETWORK = BiLstm
