"""Where the BiLSTM's word vectors come from."""

import gzip
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from models.errors import TocsinError
from models.text.options import TextOptions
from models.text.paper import word_vectors
from models.text.paper.word_vectors import WordVectors

FASTTEXT = b"4 2\nthe 1 2 \nThe 9 9 \nrare 3 4 \nCholera 5 6 \n"


def from_file(path, content):
    if content is not None:
        path.write_bytes(content)
    return WordVectors.for_words({"cholera"}, TextOptions(word_vectors=str(path)))


@pytest.mark.parametrize(("name", "pack"), [("en.vec", bytes), ("en.vec.gz", gzip.compress)])
def test_a_fasttext_file_gives_the_vectors(tmp_path, name, pack):
    vectors = from_file(tmp_path / name, pack(FASTTEXT))
    assert vectors.padded([["the", "unheard", "cholera"], ["rare"]]).tolist() == [
        [[1, 2], [0, 0], [5, 6]],
        [[3, 4], [0, 0], [0, 0]],
    ]


def test_rare_words_are_kept_only_if_the_labels_use_them(tmp_path, monkeypatch):
    monkeypatch.setattr(word_vectors, "COMMON_WORDS", 1)
    assert list(from_file(tmp_path / "en.vec", FASTTEXT).known) == ["the", "cholera"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("missing.vec", None, "No such file"),
        ("empty.vec", b"", "line 1 should"),
        ("en.bin", b"\xba\x16\x4f\x2f\x0c\x00", "line 1 should"),
        ("short.vec", b"2 2\nthe 1 2\ncholera 1\n", "line 3 should be a word and 2 numbers"),
        ("words.vec", b"1 2\ncholera one two\n", "line 2 should"),
        ("nan.vec", b"1 2\ncholera nan 1\n", "line 2 should"),
        ("plain.vec.gz", FASTTEXT, "Not a gzipped file"),
        ("cut.vec.gz", gzip.compress(FASTTEXT, mtime=0)[:-12], "ended before"),
        ("other.vec", b"1 2\nhund 1 2\n", "none of the words"),
    ],
)
def test_a_bad_file_is_a_clear_error(tmp_path, name, content, message):
    with pytest.raises(TocsinError, match=message) as raised:
        from_file(tmp_path / name, content)
    assert name in str(raised.value)


def test_without_a_file_the_encoder_gives_vectors_even_for_new_words(tmp_path, monkeypatch):
    encoders = {"tiny": SimpleNamespace(word_vectors=lambda words: np.array([[len(w), 1] for w in words]))}
    monkeypatch.setitem(sys.modules, "models.text.encoder", SimpleNamespace(load_encoder=encoders.get))
    WordVectors.for_words({"cholera"}, TextOptions(encoder="tiny")).save(tmp_path)
    assert WordVectors.read(tmp_path).padded([["cholera", "mpox"]]).tolist() == [[[7, 1], [4, 1]]]
