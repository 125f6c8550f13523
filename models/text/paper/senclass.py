"""SenClass: sentences are classified, and a document is as likely a report as its best sentence."""

from collections.abc import Sequence

import numpy as np

from models.errors import TocsinError
from models.text.reading import Reading


def sentence_texts(readings: Sequence[Reading]) -> list[str]:
    return [sentence.text for reading in readings for sentence in reading.sentences]


def best_per_document(readings: Sequence[Reading], odds: np.ndarray) -> np.ndarray:
    """`odds` are log odds in the order of `sentence_texts`. A document with no sentences gets -inf."""
    ends = np.cumsum([len(reading.sentences) for reading in readings], dtype=int)
    return np.array([own.max(initial=-np.inf) for own in np.split(odds, ends)[:-1]])


def require_both_classes(labels: Sequence[bool], fewest: int, unit: str) -> None:
    positives = sum(labels)
    if min(positives, len(labels) - positives) < fewest:
        raise TocsinError(
            f"This model needs at least {fewest} {unit} that report an outbreak and {fewest} that do not, "
            f"but has {positives} and {len(labels) - positives}. Label some more."
        )
