"""A document's labels, however they are spelt, in the form that `Labelled` takes."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from models.text.documents import Count, Event
from pipelines.sources.documents.entries import Entry, read_days, storable
from pipelines.sources.tables import header_key

LABELS = ("outbreak", "events", "counts", "occurrences")
_AMERICAN = {"hospitalized": "hospitalised"}
_PART_FIELDS = {header_key(name): name for name in (*Event.model_fields, *Count.model_fields)} | _AMERICAN
_CHOICES = ("kind", "basis", "host", "precision")
# In these a null is a label too: it says that the document does not state the field.
_NULLABLE = {name for name, field in Event.model_fields.items() if field.default is None}
_PARTS = {"events": Event.model_fields, "counts": Count.model_fields}
_COUNTS = ("value", "cases", "deaths", "hospitalised", "new_cases", "new_deaths")
_DOTTED_THOUSANDS = re.compile(r"\+?\d+\.\d{3}")


def given_labels(file: str, entries: list[Entry]) -> list[dict[str, Any]]:
    """What cannot be read is left as it is, for validation to name."""
    labels = [{name: _tidied(entry.fields.get(name)) for name in LABELS} for entry in entries]
    events = (event for given in labels if isinstance(given["events"], list) for event in given["events"])
    dated = [event for event in events if isinstance(event, dict) and event.get("date")]
    days = read_days(file, pd.Series([str(event["date"]) for event in dated], dtype="str"))
    for event, day in zip(dated, days, strict=True):
        if pd.notna(day):
            event["date"] = day.date()
    return [{name: value for name, value in given.items() if value is not None} for given in labels]


def misreadings(given: dict[str, Any]) -> Iterator[str]:
    """What validation would drop, or read as something else, without a word."""
    for label, known in _PARTS.items():
        for number, part in enumerate(given.get(label, ())):
            for name, value in part.items():
                if name not in known:
                    yield f"{label}.{number}: {name[:40]!r} is not one of {', '.join(known)}"
                elif name in _COUNTS and isinstance(value, str) and _DOTTED_THOUSANDS.fullmatch(value):
                    yield f"{label}.{number}.{name}: {value!r} may be thousands. Write it with no separator"


def _tidied(value: Any, field: str = "") -> Any:
    if isinstance(value, list):
        return [_tidied(part) for part in value]
    if isinstance(value, dict):
        named = {_PART_FIELDS.get(header_key(key)) or key: part for key, part in value.items()}
        parts = {name: _tidied(part, name) for name, part in named.items()}
        return {name: part for name, part in parts.items() if part is not None or name in _NULLABLE}
    if isinstance(value, str):
        return _spelt(storable(value).strip(), field) or None
    return value if value == value else None


def _spelt(text: str, field: str) -> str:
    if field in _CHOICES:
        return _AMERICAN.get(header_key(text), header_key(text))
    return text.upper() if field == "country" else text
