"""Classes of words, which let a model trained on "died" understand "perished"."""

import tomllib
from pathlib import Path

CLASSES = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))
CUES = {word: cue for cue, words in CLASSES.items() for word in words.split()}
KIND_CUES = frozenset({"DEATH", "CASE", "HOSPITAL", "WELL", "UNIT", "THING", "ANIMAL"})


def cue(word: str) -> str:
    """Return the word's class, or the word."""
    return CUES.get(word, word)
