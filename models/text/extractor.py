"""The whole extraction: a classifier says whether a document reports an outbreak, and the rest what it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scipy.special import expit

from models.text.classifier import THRESHOLD, Classifier, Example
from models.text.documents import Document, Event, Extraction
from models.text.events import main_event, other_events
from models.text.fields import FieldRankers
from models.text.linear import Logistic
from models.text.options import TextOptions
from models.text.reading import Reader, Reading
from models.text.sentences import fit_sentence_model, is_english, occurrence_odds
from models.text.story import MOST_SENTENCES, Line, Story
from models.text.tagger import CountTagger
from models.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class EventModel:
    """All but the classifier, and the same whichever classifier wins."""

    vocabulary: Vocabulary
    tagger: CountTagger
    sentences: Logistic
    fields: FieldRankers

    @classmethod
    def fit(cls, examples: Sequence[Example], options: TextOptions) -> Self:
        vocabulary = Vocabulary(options.diseases)
        tagger, sentences = CountTagger.fit(examples, options.tagger), fit_sentence_model(examples)
        labelled = (
            (story_of(example.reading, tagger, sentences), event)
            for example in examples
            if is_english(example.reading.sentences)
            and example.reading.sentences
            and (event := main_label(example))
        )
        return cls(vocabulary, tagger, sentences, FieldRankers.fit(labelled, vocabulary))

    def story(self, reading: Reading) -> Story:
        return story_of(reading, self.tagger, self.sentences)

    def events(self, story: Story) -> list[Event]:
        if not story.lines:
            return []
        main = main_event(story, self.fields.choose(story, self.vocabulary))
        return [main, *other_events(story, main, self.vocabulary)]

    def save(self, folder: Path) -> None:
        self.tagger.save(folder)
        (folder / "sentences.json").write_text(self.sentences.model_dump_json(), encoding="utf-8")
        (folder / "fields.json").write_text(self.fields.model_dump_json(), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path, options: TextOptions) -> Self:
        sentences = Logistic.model_validate_json((folder / "sentences.json").read_bytes())
        fields = FieldRankers.model_validate_json((folder / "fields.json").read_bytes())
        return cls(Vocabulary(options.diseases), CountTagger.read(folder), sentences, fields)


def main_label(example: Example) -> Event | None:
    """Labels with several events do not always put the main one first, so they teach no choice."""
    events = example.labels.events or ()
    return events[0] if len(events) == 1 or (events and example.labels.occurrences) else None


def story_of(reading: Reading, tagger: CountTagger, sentences: Logistic) -> Story:
    opening = reading.sentences[:MOST_SENTENCES]
    lines = [
        Line(number, sentence, float(expit(occurrence_odds(sentences, sentence))), mentions)
        for number, (sentence, mentions) in enumerate(zip(opening, tagger.mentions(opening), strict=True))
    ]
    return Story(reading, lines)


class Extractor:
    def __init__(self, classifier: Classifier, model: EventModel) -> None:
        self.classifier, self.model, self.reader = classifier, model, Reader(model.vocabulary)

    def extract(self, documents: Sequence[Document]) -> list[Extraction]:
        readings = [self.reader.read(document) for document in documents]
        scores = self.classifier.scores(readings).tolist() if readings else []
        return [self.extraction(reading, score) for reading, score in zip(readings, scores, strict=True)]

    def extraction(self, reading: Reading, score: float) -> Extraction:
        outbreak = score >= THRESHOLD and bool(reading.sentences)
        story = self.model.story(reading) if outbreak else Story(reading, [])
        counts = [mention.as_count() for _, mention in story.mentions if mention.kind]
        counts += self.model.tagger.counts(reading.sentences[len(story.lines) :])
        return Extraction(
            id=reading.document.id,
            outbreak=outbreak,
            score=float(f"{score:.6g}"),
            events=tuple(self.model.events(story)),
            counts=tuple(counts),
        )
