"""A reading with what the sentence models found in it, from which the event's fields are chosen."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from models.text.cues import cue
from models.text.gazetteer import PlaceName
from models.text.reading import Entity, Reading, Sentence
from models.text.tagger import Mention
from models.text.vocabulary import Disease

NATIONWIDE = re.compile(r"nationwide|countrywide|nationally|(across|throughout) the country")
# A report gives its event well within this, and the choices below would otherwise grow with its length.
MOST_SENTENCES = 300


@dataclass(frozen=True)
class Line:
    """`occurs` is the chance that the sentence reports a current occurrence."""

    number: int
    sentence: Sentence
    occurs: float
    mentions: Sequence[Mention]

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset(map(cue, self.sentence.words))

    @cached_property
    def countries(self) -> frozenset[str]:
        """Those that it names outright."""
        names = (name for _, name in self.sentence.find(PlaceName) if name.kind == "country")
        return frozenset(place.country for name in names for place in name.places)

    @cached_property
    def diseases(self) -> frozenset[str]:
        """Those that it names, apart from syndromes."""
        return frozenset(named.name for _, named in self.sentence.find(Disease) if named.group != "syndromes")

    @cached_property
    def is_worldwide(self) -> bool:
        """Whether it speaks of many countries together."""
        return "WORLD" in self.cues or ("<number>", "countries") in pairwise(self.sentence.words)

    @cached_property
    def is_nationwide(self) -> bool:
        return bool(NATIONWIDE.search(" ".join(self.sentence.words)))

    @cached_property
    def names_locality(self) -> bool:
        return any(name.kind == "local" for _, name in self.sentence.find(PlaceName))


@dataclass(frozen=True)
class Story:
    reading: Reading
    lines: Sequence[Line]

    def find[Wanted: Entity](self, kind: type[Wanted]) -> Iterator[tuple[Line, int, Wanted]]:
        return ((line, at, entity) for line in self.lines for at, entity in line.sentence.find(kind))

    @cached_property
    def mentions(self) -> list[tuple[Line, Mention]]:
        return [(line, mention) for line in self.lines for mention in line.mentions]
