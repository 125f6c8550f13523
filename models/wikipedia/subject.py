"""What an article is about."""

from typing import NamedTuple

import wikitextparser as wtp

from models.text.gazetteer import Place, PlaceName
from models.text.reading import Reader
from models.text.vocabulary import Disease
from models.wikipedia.blocks import blocks
from models.wikipedia.infoboxes import OUTBREAK, fields_of
from models.wikipedia.markup import name_of, plain
from models.wikipedia.tangles import is_tangled

SEVERAL_PLACES = "Total"


class Subject(NamedTuple):
    """`place` is None for an outbreak in several countries."""

    title: str
    disease: str | None
    place: Place | None

    @property
    def whole(self) -> str:
        """The place of the figures for all that the article covers."""
        return self.place.label if self.place else SEVERAL_PLACES


def subject_of(title: str | None, wikitext: str, reader: Reader, fallback: str = "") -> Subject:
    """A bare file has no title, and goes by its infobox's name, else by `fallback`."""
    lead = (block.text for block in blocks(wikitext) if not block.headings and "nfobox" in block.text)
    lead = (text for text in lead if not is_tangled(text))
    boxes = (box for text in lead for box in wtp.parse(text).templates if OUTBREAK.match(name_of(box)))
    fields = next(map(fields_of, boxes), {})
    title = title or plain(fields.get("name", "")) or fallback
    diseases = (reader.vocabulary.resolve(text) for text in (plain(fields.get("disease", "")), title))
    disease = next((named.name for named in diseases if isinstance(named, Disease)), None)
    in_title, located = places_in(title, reader), places_in(plain(fields.get("location", "")), reader)
    countries = {place.country for place in located if place.precision == "country"}
    if len(countries) > 1:
        return Subject(title, disease, None)
    for places in in_title, located:
        inland = [place for place in places if not countries or place.country in countries]
        if len({place.country for place in inland}) == 1:
            local = [place for place in inland if place.precision != "country"]
            whole = [place for place in inland if place.precision == "country"]
            return Subject(title, disease, (local if len(local) == 1 else whole or inland)[0])
    return Subject(title, disease, None)


def places_in(text: str, reader: Reader) -> list[Place]:
    sentences = reader.sentences(f"in {text}".replace("/", " in "), None, None)
    return [name.places[0] for s in sentences for _, name in s.find(PlaceName) if name.kind != "adjective"]
