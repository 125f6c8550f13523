"""Whether a sentence reports a current occurrence, from its words and entities. Quick enough for all."""

from collections.abc import Sequence
from itertools import pairwise

from models.text.classifier import Example, labelled_sentences
from models.text.cues import CLASSES, CUES, cue
from models.text.linear import Logistic, present
from models.text.reading import Sentence

ENGLISH = frozenset("the of and to is has have were for with that on at by from are it".split())
FOREIGN = frozenset(
    """de la el los las en y del se por que um uma da em com le les des du et une est dans der das und ist ein
    bei mit von sind di dan yang ini il che het een van na ya w z ve bir""".split()
)


def entity_features(sentence: Sentence) -> dict[str, float]:
    """The paper's essential elements (disease, person, event, place, time), alone and together."""
    classes = sorted({word for word in map(cue, sentence.words) if word in CLASSES or word[:1] == "<"})
    has_illness = "<disease>" in classes or "<syndrome>" in classes
    return present([*classes, *(f"{has_illness}&{name}" for name in classes)])


def sentence_features(sentence: Sentence) -> dict[str, float]:
    words = sentence.words
    cues = ["<edge>", *map(cue, words), "<edge>"]
    phrases = {*words, *map(" ".join, pairwise(words)), *map("_".join, pairwise(cues))}
    # Long sentences would otherwise be the surest.
    return dict.fromkeys(phrases, 3 / (len(words) + 10) ** 0.5) | entity_features(sentence)


def fit_sentence_model(examples: Sequence[Example]) -> Logistic:
    labelled = labelled_sentences(example for example in examples if is_english(example.reading.sentences))
    labels = [str(occurs) for _, occurs in labelled]
    return Logistic.fit([sentence_features(sentence) for sentence, _ in labelled], labels, c=1)


def occurrence_odds(model: Logistic, sentence: Sentence) -> float:
    """Return the log odds."""
    return float(model.logits(sentence_features(sentence))[1])


def is_english(sentences: Sequence[Sentence]) -> bool:
    """A headline has no small words, so a short text is English unless something shows otherwise."""
    words = [word for sentence in sentences[:30] for word in sentence.words if word.isalpha()]
    english = sum(word in ENGLISH or word in CUES for word in words)
    foreign = sum(word in FOREIGN or not word.isascii() for word in words)
    return english >= foreign and english + 1 > len(words) / 12
