"""Pretrained word vectors, from a fastText file or else from the encoder's input embeddings."""

import gzip
import json
import zlib
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from models.errors import TocsinError
from models.text.options import TextOptions
from models.text.words import fold

# A fastText file starts with its commonest words. These are kept for news that uses words the labels did not.
COMMON_WORDS = 50_000
WORDS_FILE, VECTORS_FILE = "words.json", "vectors.npy"


@dataclass(frozen=True)
class WordVectors:
    """A word that is not `known` is asked of the `encoder` if there is one, and is otherwise all zeros."""

    known: dict[str, np.ndarray]
    encoder: str | None

    @classmethod
    def for_words(cls, words: Set[str], options: TextOptions) -> Self:
        if options.word_vectors:
            return cls(read_fasttext(Path(options.word_vectors).expanduser(), words), None)
        return cls(from_encoder(options.encoder, sorted(words)), options.encoder)

    @property
    def width(self) -> int:
        return len(next(iter(self.known.values())))

    def padded(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """Return vectors by text and position, with zeros after a text's end."""
        if self.encoder and (new := {word for text in texts for word in text} - self.known.keys()):
            self.known.update(from_encoder(self.encoder, sorted(new)))
        vectors = np.zeros((len(texts), max(map(len, texts)), self.width), np.float32)
        unknown = np.zeros(self.width, np.float16)
        for row, text in zip(vectors, texts, strict=True):
            row[: len(text)] = [self.known.get(word, unknown) for word in text]
        return vectors

    def save(self, folder: Path) -> None:
        described = {"encoder": self.encoder, "words": list(self.known)}
        (folder / WORDS_FILE).write_text(json.dumps(described), encoding="utf-8")
        np.save(folder / VECTORS_FILE, np.array(list(self.known.values())), allow_pickle=False)

    @classmethod
    def read(cls, folder: Path) -> Self:
        described = json.loads((folder / WORDS_FILE).read_bytes())
        vectors = np.load(folder / VECTORS_FILE, allow_pickle=False)
        return cls(dict(zip(described["words"], vectors, strict=True)), described["encoder"])


def from_encoder(name: str, words: Sequence[str]) -> dict[str, np.ndarray]:
    from models.text.encoder import load_encoder  # Slow to import, and not needed with a fastText file.

    return dict(zip(words, load_encoder(name).word_vectors(words).astype(np.float16), strict=True))


def read_fasttext(path: Path, wanted: Set[str]) -> dict[str, np.ndarray]:
    """The published files take gigabytes, so they are read a line at a time."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
            vectors = parse_fasttext(lines, wanted)
    except (OSError, EOFError, zlib.error, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise TocsinError(
            f"Cannot read the word vectors in {path}: {reason}. "
            "word_vectors must name a fastText text file (.vec or .vec.gz, not .bin)."
        ) from error
    if wanted.isdisjoint(vectors):
        raise TocsinError(f"{path} has a vector for none of the words in the labelled text.")
    return vectors


def parse_fasttext(lines: Iterable[bytes], wanted: Set[str]) -> dict[str, np.ndarray]:
    """Of spellings that differ only in case or accents, the first and so commonest is kept."""
    rows = iter(lines)
    header = next(rows, b"").split()
    if len(header) != 2 or not all(part.isdigit() and int(part) for part in header):
        raise ValueError("line 1 should give the number of words and their width")
    vectors: dict[str, np.ndarray] = {}
    for number, line in enumerate(rows, 2):
        written, _, values = line.strip().partition(b" ")
        word = fold(written.decode(errors="replace"))
        if word and word not in vectors and (len(vectors) < COMMON_WORDS or word in wanted):
            vectors[word] = parse_vector(values, int(header[1]), number)
    return vectors


def parse_vector(values: bytes, width: int, line: int) -> np.ndarray:
    problem = ValueError(f"line {line} should be a word and {width} numbers")
    try:
        vector = np.array(values.split(), np.float16)
    except ValueError:
        raise problem from None
    if len(vector) != width or not np.isfinite(vector).all():
        raise problem
    return vector
