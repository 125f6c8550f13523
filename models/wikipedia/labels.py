"""What a header, a row's name or a chart's title says of the figures under it, and the figures themselves."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from models.text.dates import MONTHS
from models.text.documents import Kind
from models.text.gazetteer import PlaceName, gazetteer
from models.text.numbers import first_number
from models.text.words import WORD, fold
from models.wikipedia.revisions import MOST_PEOPLE, WHOLE, Basis

MEASURES: dict[str, Kind] = {
    **dict.fromkeys("case cases infected infections".split(), "cases"),
    **dict.fromkeys("death deaths dead died deceased fatalities".split(), "deaths"),
    **dict.fromkeys("hospitalised hospitalized hospitalisations hospitalizations".split(), "hospitalised"),
}
NEW = frozenset("new daily weekly monthly change increase + ±".split())
TOTAL = frozenset("total totals cumulative cml cum all overall sum world worldwide global national".split())
# Either not a count of people, or a count of only some of them.
OTHER = frozenset(
    """% rate ratio cfr per percent percentage population recovered recoveries recovery discharged active
    current currently tests tested samples icu critical severe ventilator vaccinated doses age aged male
    female men women workers hcw imported local asymptomatic average mean estimated excess first last ref
    refs reference references source sources notes note year negative contacts rank""".split()
)
UNCONFIRMED = frozenset("suspected suspect probable possible".split())
PLAIN = frozenset(
    """of the and in by no number numbers # confirmed conf reported official laboratory lab as to date day
    time over on covid ebola evd virus disease""".split()
)
PERIODS = re.compile(r"per (day|week|month)", re.I)
FIGURE = re.compile(
    r"(?:([≥>~≈]|c\.|ca\.|about|over|at least) ?)?\+?(\d{1,3}(?:([,. \u2009\u202f'’])\d{3})(?:\3\d{3})*|\d+)"
    r"(?![.,]?\d| ?%)(\+?)",
    re.I,
)
FOOTNOTE = re.compile(r"\[\w{1,8}(?: \d+)?\]|[*†‡§¹²³⁴⁵⁶⁷⁸⁹]")
AFTER_A_FIGURE = re.compile(r"\s*(?:$|[(/\n]|[a-z]$|(?:cases?|deaths?|confirmed)\b)", re.I)


class Label(NamedTuple):
    """`rank` settles which of two columns for one series is read: a total before its confirmed part."""

    measures: tuple[Kind, ...] = ()
    basis: Basis | None = None
    place: str | None = None
    is_total: bool = False
    is_other: bool = False
    is_unknown: bool = False
    rank: int = 0


@lru_cache(maxsize=2**15)
def label(text: str) -> Label:
    place, words = without_place(PERIODS.sub("new", FOOTNOTE.sub("", text)))
    measures = tuple(dict.fromkeys(MEASURES[word] for word in words if word in MEASURES))
    is_confirmed, is_total = not {"confirmed", "conf"}.isdisjoint(words), not TOTAL.isdisjoint(words)
    is_unconfirmed = not UNCONFIRMED.isdisjoint(words)
    known = (MEASURES, NEW, TOTAL, OTHER, UNCONFIRMED, PLAIN, MONTHS)
    return Label(
        measures,
        "new" if NEW.intersection(words) else "cumulative" if is_total and measures else None,
        place,
        is_total,
        is_other=not OTHER.isdisjoint(words) or (is_unconfirmed and not is_confirmed and not is_total),
        is_unknown=any(word.isalpha() and not any(word in each for each in known) for word in words),
        rank=is_total - (is_confirmed and not is_unconfirmed),
    )


def joined(labels: Iterable[Label]) -> Label:
    """From the outermost to the innermost, which has the last word."""
    whole = Label()
    for own in labels:
        whole = Label(
            own.measures or whole.measures,
            own.basis or whole.basis,
            own.place or whole.place,
            own.is_total or whole.is_total,
            own.is_other or whole.is_other,
            own.is_unknown or whole.is_unknown,
            own.rank + whole.rank,
        )
    return whole


def without_place(text: str) -> tuple[str | None, list[str]]:
    """Return the first place named, a country by its usual name, and the other words."""
    matches = list(WORD.finditer(text))
    written = [match[0] for match in matches]
    words = [fold(word) for word in written]
    for start, word in enumerate(words):
        found = gazetteer().match(words, written, start) if word else None
        if found is None or found[1].kind not in ("country", "local"):
            continue
        end, name = found
        if end - start > 1 or not any(word in each for each in (MEASURES, NEW, TOTAL, OTHER, PLAIN)):
            as_written = text[matches[start].start() : matches[end - 1].end()]
            return place_name(name, as_written), words[:start] + words[end:]
    return None, words


def place_name(name: PlaceName, as_written: str) -> str:
    return name.places[0].name if name.kind == "country" else as_written


def section_place(headings: Iterable[str]) -> str:
    places = (label(heading).place for heading in headings if not label(heading).is_unknown)
    return (WHOLE, *filter(None, places))[-1]


def named_place(text: str) -> str:
    """For a cell that is known to hold a place, whether or not the gazetteer has it."""
    name = " ".join(FOOTNOTE.sub("", text).split())
    place, others = without_place(name)
    return place if place and not others else name


@lru_cache(maxsize=2**16)
def figures(text: str) -> tuple[tuple[int, str], ...]:
    """The whole numbers in a cell that starts with one, each with ≥ or ~ if it is marked so."""
    text = FOOTNOTE.sub("", text).strip()
    first = FIGURE.match(text)
    if not first or not AFTER_A_FIGURE.match(text, first.end()) or re.fullmatch(r"\d+/\d+/\d+", text):
        return ()
    found = []
    for sign, digits, _, plus in FIGURE.findall(text):
        is_floor = plus or sign.lower() in ("≥", ">", "over", "at least")
        found.append(
            (first_number(digits) if len(digits) < 15 else MOST_PEOPLE, "≥" if is_floor else "~" * bool(sign))
        )
    return tuple(found) if found[0][0] < MOST_PEOPLE else ()
