"""A text network trained with early stopping, and run on many texts."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split

from models.text.options import TextOptions

Symbols = Sequence[str]

LEARNING_RATE = 0.001
# The paper trains on 80% and validates on 10%. Its last 10%, the test, is the caller's affair.
VALIDATION_SHARE = 1 / 9
LONGEST_GRADIENT = 1.0


class Network(torch.nn.Module, ABC):
    """Reads a text as symbols, which are characters or words. The limits count symbols."""

    BATCH: ClassVar[int]
    LONGEST_DOCUMENT: ClassVar[int]
    LONGEST_SENTENCE: ClassVar[int]

    @staticmethod
    @abstractmethod
    def symbols(text: str) -> Symbols: ...

    @classmethod
    @abstractmethod
    def untrained(cls, texts: Sequence[Symbols], options: TextOptions) -> Self: ...

    @abstractmethod
    def forward(self, texts: Sequence[Symbols]) -> torch.Tensor:
        """Return each text's log odds, which must not depend on how far the batch pads it."""

    @abstractmethod
    def save_symbols(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def from_symbols(cls, folder: Path) -> Self:
        """Return an untrained network that knows the saved symbols."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def train(
    kind: type[Network], texts: Sequence[Symbols], labels: Sequence[bool], options: TextOptions
) -> Network:
    """Keep the epoch with the best F1 on the validation part, as the paper does. Loss settles ties."""
    held = max(2, round(len(texts) * VALIDATION_SHARE))
    taught, checked, taught_labels, checked_labels = train_test_split(
        texts, np.array(labels), test_size=held, stratify=labels, random_state=options.seed
    )
    with torch.random.fork_rng():
        torch.manual_seed(options.seed)
        network = kind.untrained(texts, options).to(best_device())
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
        random = np.random.default_rng(options.seed)
        best, best_epoch, best_state = (-np.inf, -np.inf), 0, network.state_dict()
        for epoch in range(options.network_epochs):
            train_epoch(network, optimiser, taught, taught_labels, random)
            if (reached := merit(log_odds(network, checked), checked_labels)) > best:
                best, best_epoch, best_state = reached, epoch, copy.deepcopy(network.state_dict())
            if epoch - best_epoch >= options.network_patience:
                break
    network.load_state_dict(best_state)
    return network


def train_epoch(
    network: Network,
    optimiser: torch.optim.Optimizer,
    texts: Sequence[Symbols],
    labels: np.ndarray,
    random: np.random.Generator,
) -> None:
    network.train()
    # Texts of like length need little padding, and the noise gives them new company in each epoch.
    batches = by_length(random.uniform(0.7, 1.3, len(texts)) * [len(text) for text in texts], network.BATCH)
    for at in random.permutation(len(batches)):
        odds = network([texts[row] for row in batches[at]])
        wanted = torch.tensor(labels[batches[at]]).to(odds)
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(odds, wanted).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), LONGEST_GRADIENT)
        optimiser.step()


def merit(odds: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """F1 is averaged over both classes, or calling everything an outbreak would score well."""
    loss = np.logaddexp(0, np.where(labels, -odds, odds)).mean()
    return f1_score(labels, odds > 0, average="macro"), -loss


def log_odds(network: Network, texts: Sequence[Symbols]) -> np.ndarray:
    network.eval()
    odds = np.zeros(len(texts))
    with torch.inference_mode():
        for rows in by_length(np.array([len(text) for text in texts]), network.BATCH):
            odds[rows] = network([texts[row] for row in rows]).cpu().numpy()
    return odds


def by_length(lengths: np.ndarray, batch: int) -> list[np.ndarray]:
    order = np.argsort(lengths, kind="stable")
    return [order[first : first + batch] for first in range(0, len(order), batch)]
