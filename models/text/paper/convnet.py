"""The character ConvNet: six convolutions and three dense layers, after Zhang, Zhao and LeCun (2015)."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import nn

from models.text.options import TextOptions
from models.text.paper.network_classifier import DocClass, SenClass
from models.text.paper.training import Network, Symbols

KERNELS = (7, 7, 3, 3, 3, 3)
POOLS = (3, 3, 1, 1, 1, 1)
EMBEDDING, FILTERS, DENSE = 16, 64, 128
DROPOUT = 0.5
MOST_CHARACTERS = 200
PADDING, UNKNOWN = 0, 1
FILE = "alphabet.json"


class ConvNet(Network):
    BATCH = 64
    LONGEST_DOCUMENT = 10_000
    LONGEST_SENTENCE = 3200

    def __init__(self, alphabet: Sequence[str]) -> None:
        super().__init__()
        self.codes = {character: code for code, character in enumerate(alphabet, UNKNOWN + 1)}
        self.embedding = nn.Embedding(len(alphabet) + 2, EMBEDDING, padding_idx=PADDING)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(FILTERS if layer else EMBEDDING, FILTERS, kernel, padding="same")
            for layer, kernel in enumerate(KERNELS)
        )
        self.dense = nn.Sequential(
            *(nn.Linear(FILTERS, DENSE), nn.ReLU(), nn.Dropout(DROPOUT)),
            *(nn.Linear(DENSE, DENSE), nn.ReLU(), nn.Dropout(DROPOUT)),
            nn.Linear(DENSE, 1),
        )
        for convolution in self.convolutions:  # With torch's default the signal fades over six layers.
            nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")

    @staticmethod
    def symbols(text: str) -> Symbols:
        return " ".join(text.lower().split()) or " "

    @classmethod
    def untrained(cls, texts: Sequence[Symbols], options: TextOptions) -> Self:
        seen = Counter(character for text in texts for character in text)
        return cls([character for character, _ in seen.most_common(MOST_CHARACTERS)])

    def forward(self, texts: Sequence[Symbols]) -> torch.Tensor:
        rows = [torch.tensor([self.codes.get(character, UNKNOWN) for character in text]) for text in texts]
        codes = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=PADDING).to(self.device)
        states, is_text = self.embedding(codes).transpose(1, 2), (codes != PADDING)[:, None]
        for convolution, pool in zip(self.convolutions, POOLS, strict=True):
            states = convolution(states).relu() * is_text
            if pool > 1:
                states, is_text = nn.functional.max_pool1d(states, pool, ceil_mode=True), is_text[..., ::pool]
        # The last pooling spans the text, so that the dense layers fit any length.
        return self.dense(states.amax(2))[:, 0]

    def save_symbols(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(list(self.codes)), encoding="utf-8")

    @classmethod
    def from_symbols(cls, folder: Path) -> Self:
        return cls(json.loads((folder / FILE).read_bytes()))


class ConvNetDocClass(DocClass):
    NETWORK = ConvNet


class ConvNetSenClass(SenClass):
    NETWORK = ConvNet
