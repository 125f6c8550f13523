"""Documents, their labels, and what is extracted from them. These are also the JSON Lines formats."""

import datetime as dt
from typing import Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt

MAX_CHARACTERS = 2_000_000

Kind = Literal["cases", "deaths", "hospitalised"]
Basis = Literal["cumulative", "new", "part", "background"]
Precision = Literal["town", "region", "country"]
KINDS: tuple[Kind, ...] = ("cases", "deaths", "hospitalised")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Document(Record):
    id: str
    text: str
    title: str = ""
    date: dt.date | None = None
    url: str = ""


class Count(Record):
    """A number of people. `start` and `end` are offsets into the text, and null for a count in the title."""

    kind: Kind
    value: NonNegativeInt
    start: NonNegativeInt | None = None
    end: NonNegativeInt | None = None
    basis: Basis | None = None


class Event(Record):
    """`cases`, `deaths` and `hospitalised` are totals of people, and null when unstated.

    With `worldwide` they are the disease's totals in all countries, which some notices give in place of
    the country's own.
    """

    disease: str | None = None
    subtype: str | None = None
    host: Literal["people", "animals"] = "people"
    country: str | None = None
    place: str | None = None
    precision: Precision | None = None
    latitude: float | None = None
    longitude: float | None = None
    date: dt.date | None = None
    cases: NonNegativeInt | None = None
    deaths: NonNegativeInt | None = None
    hospitalised: NonNegativeInt | None = None
    worldwide: bool = False
    new_cases: NonNegativeInt | None = None
    new_deaths: NonNegativeInt | None = None
    evidence: str = ""


class Extraction(Record):
    """The main event comes first. `counts` is filled whether or not the document reports an outbreak."""

    id: str
    outbreak: bool
    score: float
    events: tuple[Event, ...] = ()
    counts: tuple[Count, ...] = ()


class Labelled(Document):
    """A label that is None was not given. `occurrences` lists each sentence that reports a current one."""

    outbreak: bool | None = None
    events: tuple[Event, ...] | None = None
    counts: tuple[Count, ...] | None = None
    occurrences: tuple[str, ...] | None = None
