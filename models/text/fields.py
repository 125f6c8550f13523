"""The fields of a document's main event, each chosen by a ranker that learns from labelled events."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from pydantic import BaseModel

from models.text.documents import KINDS, Event, Kind
from models.text.gazetteer import Place
from models.text.ranker import Option, Question, Ranker
from models.text.story import Line, Story
from models.text.subject import country_options, disease_options, host_options, place_options
from models.text.totals import Known, Stated, total_options
from models.text.vocabulary import Disease, Vocabulary
from models.text.words import words_of

FIELDS = ("disease", "host", "country", *KINDS, "place")
# What is plain without labels, and too rare in the starter corpus to be learned from it.
PRIOR = {
    "share": 2.0,
    "order=0": 1.0,
    "is_syndrome": -2.0,
    "has_narrower": -2.0,
    "sum:is_disjoint": 5.0,
    "is_summed": -3.0,
    "exceeds_cases": -3.0,
    "since_long_ago": -3.0,
    "one_of_many_countries": -3.0,
    "one:a_case": 2.0,
    "in_evidence": 1.5,
    "only_of_a_laboratory": -4.0,
    "is_of_the_past": -3.0,
    "is_an_increment": -2.0,
    "of_a_laboratory": -2.0,
    "travelled_to": -1.0,
    "excluded": -2.0,
    "as=country": 1.0,
}
FEW = 3  # A number this small may well recur with another meaning.
Chooser = Callable[[str, Sequence[Option]], Option]


class Fields(NamedTuple):
    disease: str | None
    host: str
    country: str | None
    place: Place | None
    totals: dict[Kind, Option]
    evidence: Line


def settle(story: Story, vocabulary: Vocabulary, choose: Chooser) -> Fields:
    """Later choices rest on earlier ones, in training as in use."""
    disease = choose("disease", disease_options(story, vocabulary)).answer
    host = choose("host", host_options(story, disease)).answer
    country = choose("country", country_options(story)).answer
    is_named = any(disease in line.diseases for line in story.lines)
    names = vocabulary.family(disease) if disease and is_named else set()
    totals: dict[Kind, Option] = {}
    for kind in KINDS:
        totals[kind] = choose(kind, total_options(story, kind, Known(names, country, totals.get("cases"))))
    evidence = supporting_line(story, disease, [totals["cases"], totals["deaths"]])
    place = choose("place", place_options(story, country, evidence)).source
    return Fields(disease, host, country, place if isinstance(place, Place) else None, totals, evidence)


def supporting_line(story: Story, disease: str | None, totals: Iterable[Option]) -> Line:
    """The sentence with the total, else the one that most plainly reports the disease."""
    for total in totals:
        if isinstance(total.source, Stated) and total.answer and not total.source.line.is_worldwide:
            chosen = total.source.mention
            same = [
                (line, m) for line, m in story.mentions if m.number == chosen.number and m.kind == chosen.kind
            ]
            plain = (line for line, m in same if m.basis == "cumulative" and line.occurs > 0.5)
            return next(plain, total.source.line) if chosen.number.value > FEW else total.source.line
    naming = {line.number for line, _, named in story.find(Disease) if named.name == disease}
    return max(
        story.lines, key=lambda line: (line.occurs + 0.3 * (line.number in naming)) * 0.97**line.number
    )


class FieldRankers(BaseModel):
    rankers: dict[str, Ranker]

    @classmethod
    def fit(cls, labelled: Iterable[tuple[Story, Event]], vocabulary: Vocabulary) -> Self:
        questions: dict[str, list[Question]] = defaultdict(list)
        for story, event in labelled:
            settle(story, vocabulary, Teacher(event, vocabulary, questions))
        return cls(rankers={field: Ranker.fit(questions[field], PRIOR) for field in FIELDS})

    def choose(self, story: Story, vocabulary: Vocabulary) -> Fields:
        return settle(story, vocabulary, lambda field, options: self.rankers[field].choose(options))


@dataclass(frozen=True)
class Teacher:
    """Answers from a labelled event, and keeps each question that the label settles."""

    event: Event
    vocabulary: Vocabulary
    questions: dict[str, list[Question]]

    def __call__(self, field: str, options: Sequence[Option]) -> Option:
        is_right = [self.accepts(field, option.answer) for option in options]
        if field in self.event.model_fields_set:
            self.questions[field].append(Question(options, is_right))
        right = [option for option, accepted in zip(options, is_right, strict=True) if accepted]
        return max(right, key=lambda o: o.features.get("cumulative", -9), default=Option(None, {}))

    def accepts(self, field: str, answer: object) -> bool:
        label = getattr(self.event, field)
        if field == "disease":
            return answer is not None and answer == labelled_disease(self.event, self.vocabulary)
        if field == "place" and label and isinstance(answer, str):
            return f" {' '.join(words_of(answer))} " in f" {' '.join(words_of(label))} "
        return answer == (label or None)


def labelled_disease(event: Event, vocabulary: Vocabulary) -> str | None:
    """Return the vocabulary's name for a label such as "Influenza A" with the subtype "H5N1"."""
    named = [vocabulary.resolve(text) for text in (event.disease, event.subtype) if text]
    names = [disease.name for disease in named if disease]
    if len(names) == 2 and names[1] in vocabulary.narrower.get(names[0], ()):
        return names[1]
    return names[0] if names else None
