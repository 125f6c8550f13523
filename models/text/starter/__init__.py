"""The starter corpus: invented, model-labelled text that gives a new home a useful model.

README.md in this folder describes the files.
"""

import datetime as dt
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from models.errors import TocsinError
from models.text.documents import KINDS, Count, Event, Labelled
from models.text.numbers import first_number

FOLDER = Path(__file__).parent
MARKED_COUNT = re.compile(r"\[([^\[\]|]+)\|([cdh])([tnpb])\]")
KIND = {"c": "cases", "d": "deaths", "h": "hospitalised"}
BASIS = {"t": "cumulative", "n": "new", "p": "part", "b": "background"}


@cache
def starter_documents() -> tuple[Labelled, ...]:
    return tuple(document(name, date, lines) for name, date, lines in blocks("documents"))


@cache
def starter_sentences() -> tuple[Labelled, ...]:
    """Sentences out of context. They teach the sentence models, but are not documents to be judged."""
    return tuple(
        document(f"{name}-{number}", date, [line]).model_copy(update={"outbreak": None, "events": None})
        for name, date, lines in blocks("sentences")
        for number, line in enumerate(lines, 1)
    )


def blocks(folder: str) -> Iterator[tuple[str, dt.date | None, list[str]]]:
    for path in sorted((FOLDER / folder).glob("*.txt")):
        for number, block in enumerate(re.split(r"(?m)^==", path.read_text(encoding="utf-8"))[1:], 1):
            date, *lines = (line.strip() for line in block.split("\n"))
            name = f"starter-{folder}-{path.stem}-{number}"
            yield name, dt.date.fromisoformat(date) if date else None, list(filter(None, lines))


def document(name: str, date: dt.date | None, lines: list[str]) -> Labelled:
    title, text, events, occurrences = "", "", [], []
    counts: list[Count] = []
    for line in lines:
        mark, _, marked = line.partition(" ")
        sentence = MARKED_COUNT.sub(r"\1", marked)
        if mark == "@":
            events.append(event(marked))
            continue
        if mark not in ("+", "-", "+#", "-#") or "|" in sentence:
            raise TocsinError(f"{name}: cannot read the line '{line}'.")
        if mark[0] == "+":
            occurrences.append(sentence)
        if mark.endswith("#"):
            title = sentence
            counts += marked_counts(marked, None)
        else:
            text += "\n" if text else ""
            counts += marked_counts(marked, len(text))
            text += sentence
    labels = {"outbreak": bool(events), "events": events, "counts": counts, "occurrences": occurrences}
    return Labelled.model_validate({"id": name, "date": date, "title": title, "text": text, **labels})


def marked_counts(marked: str, offset: int | None) -> Iterator[Count]:
    for match in MARKED_COUNT.finditer(marked):
        phrase, kind, basis = match.groups()
        count: dict[str, Any] = {"kind": KIND[kind], "value": first_number(phrase), "basis": BASIS[basis]}
        if offset is not None:
            start = offset + len(MARKED_COUNT.sub(r"\1", marked[: match.start()]))
            count |= {"start": start, "end": start + len(phrase)}
        yield Count(**count)


def event(line: str) -> Event:
    disease, country, place, details = (part.strip() or None for part in line.split("|"))
    stated = dict(detail.split("=") for detail in (details or "").split())
    unstated: dict[str, Any] = {"host": "people", **dict.fromkeys(map(str, KINDS))}
    return Event.model_validate({"disease": disease, "country": country, "place": place} | unstated | stated)
