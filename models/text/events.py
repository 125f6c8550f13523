"""A document's events: the main one from its chosen fields, and others from single sentences."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from typing import Any

from models.text.dates import When
from models.text.documents import KINDS, Event, Kind
from models.text.fields import Fields
from models.text.gazetteer import Place, PlaceName, gazetteer
from models.text.story import Line, Story
from models.text.totals import Stated
from models.text.vocabulary import Disease, Vocabulary

LONGEST_EVIDENCE = 600
SURE = 0.75


def main_event(story: Story, fields: Fields) -> Event:
    totals: dict[str, Any] = {}
    if fields.host == "people":
        totals = {kind: stated_total(story, fields, kind) for kind in KINDS}
        totals |= {f"new_{kind}": new_count(story, fields, kind) for kind in KINDS[:2]}
        sources = [total.source for total in fields.totals.values() if total.answer]
        totals["worldwide"] = any(
            isinstance(source, Stated) and source.line.is_worldwide for source in sources
        )
    where = fields.place or gazetteer().countries.get(fields.country or "")
    return event_at(story, fields.evidence, fields.disease, where, host=fields.host, **totals)


def stated_total(story: Story, fields: Fields, kind: Kind) -> int | None:
    """The rankers treat "no deaths" as no total, since labels seldom tell the two apart."""
    if total := fields.totals[kind].answer:
        return total
    current = [m for _, m in story.mentions if m.kind == kind and m.basis == "cumulative"]
    return 0 if kind != "cases" and current and not any(m.number.value for m in current) else None


def new_count(story: Story, fields: Fields, kind: Kind) -> int | None:
    for line, mention in story.mentions:
        is_here = not line.countries or fields.country in line.countries
        is_new = mention.basis == "new" and line.sentence.word(mention.at - 1) != "from"
        if mention.kind == kind and is_new and is_here and not line.is_worldwide:
            return (
                mention.number.value
                if mention.number.value <= (fields.totals[kind].answer or 10**12)
                else None
            )
    return None


def other_events(story: Story, main: Event, vocabulary: Vocabulary) -> Iterator[Event]:
    """Yield an event for each other country or disease that a sentence names alone, with a current count."""
    seen = {(main.disease, main.country)}
    for line in story.lines:
        counts = [m for m in line.mentions if m.kind and m.basis in ("cumulative", "new") and m.number.value]
        counts = [m for m in counts if max(m.kinds.values()) > SURE]
        if line.occurs < SURE or not counts or line.is_worldwide or len(line.countries) > 1:
            continue
        named = line.diseases - (vocabulary.family(main.disease) if main.disease else set())
        disease, country = next(iter(named), main.disease), next(iter(line.countries), main.country)
        if (
            len(named) > 1
            or (disease, country) in seen
            or country is None
            or "samples" in line.sentence.words
        ):
            continue
        if country != main.country and not is_set_abroad(line, main.country):
            continue
        seen.add((disease, country))
        stated: dict[str, Any] = {}
        for mention in counts:
            field = f"new_{mention.kind}" if mention.basis == "new" else str(mention.kind)
            stated.setdefault(field, mention.number.value)
        yield event_at(story, line, disease, only_place(line, country), **stated)


def only_place(line: Line, country: str) -> Place:
    """The one town or region of the country that the line names, else the country."""
    names = (name for _, name in line.sentence.find(PlaceName) if name.kind == "local")
    inland = {next((place for place in name.places if place.country == country), None) for name in names}
    return (inland.pop() if len(inland) == 1 else None) or gazetteer().countries[country]


def is_set_abroad(line: Line, home: str | None) -> bool:
    """ "Imported from India" does not put the case in India, nor does a sentence on a province at home."""
    names = line.sentence.find(PlaceName)
    return not any(
        line.sentence.word(at - 1) in ("from", "with", "to")
        if name.kind == "country"
        else any(place.country == home for place in name.places)
        for at, name in names
    )


def event_at(story: Story, line: Line, disease: str | None, where: Place | None, **fields: Any) -> Event:
    subtypes = Counter(d.subtype for *_, d in story.find(Disease) if d.name == disease and d.subtype)
    if where is not None:
        fields |= {name: getattr(where, name) for name in ("country", "precision", "latitude", "longitude")}
        fields["place"] = None if where.precision == "country" else where.label
    return Event(
        disease=disease,
        subtype=max(subtypes, key=lambda subtype: ("N" in subtype, subtypes[subtype]), default=None),
        date=date_of(line, story.reading.date),
        evidence=" ".join(line.sentence.text.split())[:LONGEST_EVIDENCE],
        **fields,
    )


def date_of(line: Line, published: dt.date | None) -> dt.date | None:
    """The last day that the sentence speaks of, else the day of publication. "Since 3 May" is a start."""
    sentence = line.sentence
    days = [
        when.date
        for at, when in sentence.find(When)
        if when.date and when.grain == "day" and when.age(published) in ("now", "dated")
        if sentence.word(at - 1) not in ("since", "from", "between")
        if published is None or (when.date <= published and (at or sentence.word(1) == ","))
    ]
    return max(days, default=published)
