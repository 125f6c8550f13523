"""Labelled documents made ready to learn from."""

from collections.abc import Iterable, Sequence

from models.text.classifier import Example
from models.text.documents import Labelled
from models.text.numbers import Number
from models.text.reading import Reader, Reading, Sentence
from models.text.vocabulary import Disease

# Imported negatives can be long, and would otherwise drown the sentences that were labelled one by one.
MOST_NEGATIVE_SENTENCES = 8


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
