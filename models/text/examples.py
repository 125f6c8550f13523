"""Labelled documents made ready to learn from."""

import zlib
from collections.abc import Iterable, Sequence

from models.text.classifier import Example
from models.text.copies import copy_groups
from models.text.documents import Labelled
from models.text.numbers import Number
from models.text.reading import Reader, Reading, Sentence
from models.text.vocabulary import Disease

# Imported negatives can be long, and would otherwise drown the sentences that were labelled one by one.
MOST_NEGATIVE_SENTENCES = 8
MOST_IN_EXCESS = 100
# Stricter than for syndication: daily updates of one notice differ in little but their numbers.
NEAR_COPY = 0.5


def read_examples(reader: Reader, labelled: Iterable[Labelled]) -> list[Example]:
    readings = ((labels, reader.read(labels)) for labels in labelled)
    return [Example(labels, reading, sentence_labels(labels, reading)) for labels, reading in readings]


def sentence_labels(labels: Labelled, reading: Reading) -> Sequence[bool | None]:
    """Where only the document is labelled, take the sentences that its label vouches for."""
    sentences = reading.sentences
    if labels.occurrences is not None:
        return [is_among(sentence, labels.occurrences) for sentence in sentences]
    if labels.outbreak is None:
        return [None] * len(sentences)
    if not labels.outbreak:
        suspects = sorted(range(len(sentences)), key=lambda at: not sentences[at].find(Disease))
        chosen = set(suspects[:MOST_NEGATIVE_SENTENCES])
        return [False if at in chosen else None for at in range(len(sentences))]
    events = labels.events or ()
    quoted = [event.evidence for event in events if event.evidence]
    totals = {event.cases for event in events if event.cases}
    supporting = (
        [sentence for sentence in sentences if is_among(sentence, quoted)]
        or [s for s in sentences if any(n.can_count and n.value in totals for _, n in s.find(Number))][:1]
        or [sentence for sentence in sentences if sentence.find(Disease)][:1]
    )
    return [True if any(sentence is other for other in supporting) else None for sentence in sentences]


def is_among(sentence: Sentence, quoted: Iterable[str]) -> bool:
    return any(sentence.text in quote or quote in sentence.text for quote in quoted)


def split_examples(examples: Sequence[Example], parts: int) -> list[list[Example]]:
    """Near-copies stay together, and an example stays in its part as more labels arrive."""
    texts = [example.reading.text for example in examples]
    split: list[list[Example]] = [[] for _ in range(parts)]
    part_of: dict[int, int] = {}
    for example, text, group in zip(examples, texts, copy_groups(texts, NEAR_COPY), strict=True):
        split[part_of.setdefault(group, zlib.crc32(text.encode()) % parts)].append(example)
    return split


def without_excess(examples: Sequence[Example]) -> list[Example]:
    """Thin a class that far outnumbers the other, keeping its newest labels, which hold the corrections.

    A thousand notices from one publisher, all outbreaks, would teach that publisher's style.
    """
    sides = [
        [at for at, e in enumerate(examples) if e.outbreak is side and not e.labels.occurrences]
        for side in (True, False)
    ]
    dropped: set[int] = set()
    for own, other in sides, sides[::-1]:
        half = (len(other) + MOST_IN_EXCESS) // 2
        if len(own) > 2 * half:
            older = own[:-half]
            dropped |= set(older) - {older[n * len(older) // half] for n in range(half)}
    return [example for at, example in enumerate(examples) if at not in dropped]
