"""The candidates for what an event is about: its disease, its host, its country and its place."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from models.text.cues import CLASSES, cue
from models.text.gazetteer import UNIT_WORDS, Place, PlaceName, is_plain_words
from models.text.linear import present
from models.text.numbers import Number
from models.text.ranker import Option
from models.text.story import Line, Story
from models.text.vocabulary import Disease, Vocabulary

MOST_DESCRIBED = 8
LEAD = 5
LABORATORY = frozenset("laboratory laboratories lab institute institut sequencing headquarters".split())
AREAS = {
    "provinces": 3,
    "states": 3,
    "regions": 3,
    "governorates": 3,
    "counties": 10,
    "zones": 10,
    "districts": 15,
}
TRAVEL = frozenset(
    "travel travelled traveled travelling traveling visited visiting returned returning imported trip".split()
)
EXCLUDED = frozenset("negative ruled excluded differential similar resembling".split())
SPEAKING = frozenset("said told reporters conference briefing".split())


class Sighting(NamedTuple):
    """`weight` is the chance that the name means this candidate."""

    line: Line
    at: int
    weight: float = 1.0

    def is_near(self, words: frozenset[str], before: int, after: int) -> bool:
        return not words.isdisjoint(self.line.sentence.words[max(self.at - before, 0) : self.at + after + 1])


def share_near(sightings: Sequence[Sighting], words: frozenset[str], before: int, after: int) -> float:
    return sum(sighting.is_near(words, before, after) for sighting in sightings) / len(sightings)


def sighting_features(
    sightings: Sequence[Sighting], rivals: Mapping[str, Sequence[Sighting]]
) -> dict[str, float]:
    """How often, how early and in what company a candidate is named."""
    weight = sum(sighting.weight for sighting in sightings)
    weights = [sum(sighting.weight for sighting in other) for other in rivals.values()]
    first = sightings[0]
    earlier = sum(
        (other[0].line.number, other[0].at) < (first.line.number, first.at) for other in rivals.values()
    )
    features = {
        "bias": 1,
        "log_mentions": math.log1p(weight),
        "share": weight / sum(weights),
        "most_mentioned": weight == max(weights),
        f"order={min(earlier, 3)}": 1,
        "log_first_line": math.log1p(first.line.number) / 2,
        "in_title": first.line.sentence.start is None,
        "surest": max(sighting.weight for sighting in sightings),
        "occurs": max(sighting.line.occurs * sighting.weight for sighting in sightings),
        "log_occurs": math.log1p(sum(sighting.line.occurs * sighting.weight for sighting in sightings)),
        "counted": max(s.weight * any(m.kind for m in s.line.mentions) for s in sightings),
    }
    for line, at, weight in sightings[:MOST_DESCRIBED]:
        word = line.sentence.word
        near = [f"-1={word(at - 1)}", f"-2={word(at - 2)} {word(at - 1)}", f"+1={word(at + 1)}"]
        near += [f"L={cue(word(at - n))}" for n in range(1, 6)] + [
            f"R={cue(word(at + n))}" for n in range(1, 5)
        ]
        for name in near:
            features[name] = max(features.get(name, 0), 0.6 * weight)
    return features


def disease_options(story: Story, vocabulary: Vocabulary) -> list[Option[str | None]]:
    sightings, groups = defaultdict(list), {}
    for line, at, disease in story.find(Disease):
        sightings[disease.name].append(Sighting(line, at))
        groups[disease.name] = disease.group
    # Once a report has said "avian influenza", its plain "influenza" means that too.
    for general, narrower in vocabulary.narrower.items():
        named = [name for name in narrower if name in sightings]
        if general in sightings and len(named) == 1:
            both = sightings[named[0]] + [s._replace(weight=0.7) for s in sightings[general]]
            sightings[named[0]] = sorted(both, key=lambda sighting: (sighting.line.number, sighting.at))
    options: list[Option[str | None]] = []
    for name, own in sightings.items():
        features = sighting_features(own, sightings)
        features["is_syndrome"] = groups[name] == "syndromes"
        features["excluded"] = share_near(own, EXCLUDED, 12, 4)
        features["has_narrower"] = any(other in sightings for other in vocabulary.narrower.get(name, ()))
        options.append(Option(name, features))
    return options or [Option(None, {})]


def host_options(story: Story, disease: str | None) -> list[Option[str]]:
    telling = sorted(story.lines, key=lambda line: -line.occurs)[:3]
    cues = [cue(word) for line in telling for word in line.sentence.words]
    features = {
        "bias": 1,
        "animal_words": math.log1p(cues.count("ANIMAL")),
        "person_words": math.log1p(cues.count("PERSON") + cues.count("human")),
        "people_counted": any(m.kind and m.number.value for line in telling for m in line.mentions),
        "animal_disease": any(
            d.name == disease and d.group == "animal_diseases" for *_, d in story.find(Disease)
        ),
        f"disease={disease}": 1,
        **dict.fromkeys((f"says={word}" for word in cues if word in CLASSES or word == "human"), 0.5),
    }
    return [Option("people", {}), Option("animals", features)]


def country_chances(name: PlaceName, is_unit: bool) -> dict[str, float]:
    """Larger places are named more often, and "province" after a name rules out its towns."""
    odds: dict[str, float] = defaultdict(float)
    for place in name.places:
        fits = is_unit == (place.precision == "region") or place.precision != "country"
        weight = (10**7 if place.precision == "country" else place.population + 1000) * (1 if fits else 0.01)
        odds[place.country] = max(odds[place.country], weight)
    return {country: math.sqrt(own) / sum(map(math.sqrt, odds.values())) for country, own in odds.items()}


def country_options(story: Story) -> list[Option[str | None]]:
    """None stands for no one country: a report on many, or one that names no place."""
    sightings, kinds = defaultdict(list), defaultdict(list)
    local: dict[str, dict[str, Place]] = defaultdict(dict)
    for line, at, name in story.find(PlaceName):
        for country, chance in country_chances(name, line.sentence.word(at + 1) in UNIT_WORDS).items():
            place = next(place for place in name.places if place.country == country)
            if line.countries and country not in line.countries and is_plain_words(place.name):
                continue  # Not only Sri Lanka has a "North Central region".
            sightings[country].append(Sighting(line, at, chance * (0.5 if name.kind == "local" else 1)))
            kinds[country].append(name.kind if place.precision == "country" else "local")
            if place.precision != "country":
                local[country][place.name] = place
    named = sum("country" in own for own in kinds.values())
    options: list[Option[str | None]] = []
    for country, own in sightings.items():
        features = sighting_features(own, sightings) | present(f"as={kind}" for kind in kinds[country])
        features["of_a_laboratory"] = share_near(own, LABORATORY, 12, 1)
        features["travelled_to"] = share_near(own, TRAVEL, 4, 0)
        features["log_places"] = math.log1p(len(local[country]))
        features["named_with_places"] = bool(local[country]) and "country" in kinds[country]
        features["only_one_named"] = named == 1 and "country" in kinds[country]
        features["log_largest"] = (
            math.log1p(max((p.population for p in local[country].values()), default=0)) / 10
        )
        options.append(Option(country, features))
    opening = [line for line in story.lines if line.mentions][:1] + list(story.lines[:2])
    is_wide = named > 2 and any(line.is_worldwide or "countries" in line.sentence.words for line in opening)
    # A long report on one country names many others in its background.
    lead = takewhile(lambda line: not line.is_worldwide, story.lines[:LEAD])
    is_on_one = len({country for line in lead for country in line.countries}) == 1
    if not is_on_one and (is_wide or named > 5 or not named):
        first = next((line for line in story.lines[:LEAD] if line.countries or line.is_worldwide), None)
        cues = {"wide": is_wide, "log_named": math.log1p(named), "unnamed": not named, "many": named > 5}
        cues["opens_on_one"] = first is not None and len(first.countries) == 1 and not first.is_worldwide
        cues["log_localities"] = math.log1p(max(map(len, local.values()), default=0))
        options.append(Option(None, {f"none:{name}": value for name, value in cues.items()}))
    return options


def place_options(story: Story, country: str | None, evidence: Line) -> list[Option[str | None]]:
    """Each option's source is its Place. Of namesakes, one in a region that the report names comes first."""
    names = [(line, at, name) for line, at, name in story.find(PlaceName) if name.kind == "local"]
    regions = {p.region for *_, name in names for p in name.places if p.precision == "region"}
    sightings = defaultdict(list)
    places: dict[str, Place] = {}
    for line, at, name in names:
        if line.sentence.word(at - 1) == "in" and line.sentence.word(at - 2) in SPEAKING:
            continue
        wanted = "region" if line.sentence.word(at + 1) in UNIT_WORDS else "town"
        if inland := [place for place in name.places if place.country == country]:
            place = max(inland, key=lambda p: (p.region in regions, is_meant(p, wanted, inland)))
            sightings[place.name].append(Sighting(line, at))
            places.setdefault(place.name, place)
    options: list[Option[str | None]] = [
        Option(None, {"none": 1, "none:log_places": math.log1p(len(places))})
    ]
    if is_widespread(evidence):
        return options
    for label, place in places.items():
        features = sighting_features(sightings[label], sightings) | {
            place.precision: 1,
            "in_evidence": any(sighting.line is evidence for sighting in sightings[label]),
            "only_of_a_laboratory": share_near(sightings[label], LABORATORY, 12, 1) == 1,
            "in_named_region": place.region in regions and place.precision == "town",
            "log_population": math.log1p(place.population) / 10,
        }
        options.append(Option(label, features, place))
    return options


def is_widespread(line: Line) -> bool:
    """A total for the whole country, or for many of its areas, belongs to no one of them."""
    sentence = line.sentence
    return line.is_nationwide or any(
        number.value >= AREAS.get(word, math.inf)
        for at, number in sentence.find(Number)
        for word in takewhile("<number>".__ne__, sentence.words[at + 1 : at + 4])
    )


def is_meant(place: Place, wanted: str, namesakes: Sequence[Place]) -> bool:
    """Lilongwe is the city before its district, but Texas is not a village called Texas."""
    return place.precision == wanted and (
        wanted == "region" or place.population * 10 > namesakes[0].population
    )
