"""From a file's fields, however they are spelt, to documents."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from models.errors import TocsinError
from models.text.documents import MAX_CHARACTERS, Document
from pipelines.sources.documents.pages import without_markup
from pipelines.sources.tables import header_key
from pipelines.sources.tables.cells import AmbiguousError, is_missing
from pipelines.sources.tables.dates import read_dates

SUMMARY_NAMES = ("summary", "description")
NAMES = {
    "id": ("id", "docid", "documentid", "articleid"),
    "text": ("text", "body", "content", "fulltext", "maintext", "articlebody", "bodytext", *SUMMARY_NAMES),
    "title": ("title", "headline"),
    "date": (
        *("date", "published", "publishedat", "publishedon", "publisheddate", "publishedtime", "publishdate"),
        *("publishtime", "datepublished", "datepublish", "publicationdate", "webpublicationdate", "pubdate"),
        # These may be when the article was saved, so they come last.
        *(
            "postedat",
            "postdate",
            "datetime",
            "timestamp",
            "created",
            "createdat",
            "createdutc",
            "datecreated",
        ),
    ),
    "url": ("url", "link"),
}
LONGEST_NAME = 2_000
LONGEST_DATE = 100
NO_TEXT = "It has no 'text'"
_EPOCH = r"\d{9,13}(\.\d+)?"
_SPOKEN_TIME = r"(?i)[\s,]+(at\s+|[-–|]\s*)?\d\d?(:\d\d|(\.\d\d)?\s?[ap]\.?m\b).*$"
# How NewsAPI ends a text that it has cut short.
_CUT_SHORT = re.compile(r"\[\+?\d+ chars\]\s*$")
# Databases take neither a NUL nor half of a surrogate pair. One character for one keeps the offsets.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Item(NamedTuple):
    """One document as its file gives it, or why it could not be read."""

    line: int
    fields: dict[str, Any]
    problem: str = ""


@dataclass(frozen=True)
class Entry:
    """Where there is a `problem`, `document` has only what could be read. `fields` has its keys folded."""

    line: int
    document: Document
    given_id: str | int | float | None
    fields: dict[str, Any]
    problem: str
    is_summary: bool


def folded(fields: dict[str, Any]) -> dict[str, Any]:
    return {header_key(key): value for key, value in fields.items()}


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def entries_of(name: str, items: list[Item]) -> list[Entry]:
    items = [item._replace(fields=folded(item.fields)) for item in items]
    written = pd.Series([storable(str(_value(item, "date") or "")).strip() for item in items], dtype="str")
    dates = read_days(name, written)
    is_unreadable = dates.isna() & ~is_missing(written)
    return [
        _entry(item, name if len(items) == 1 else f"{name}:{item.line}", date, cell if is_bad else "")
        for item, date, cell, is_bad in zip(items, dates, written, is_unreadable, strict=True)
    ]


def _value(item: Item, field: str) -> Any:
    """The first of the field's names that is filled in. NaN is how pandas writes a null."""
    values = [item.fields.get(name) for name in NAMES[field]]
    given = [value for value in values if value is not None and value == value]
    return next((value for value in given if value != ""), given[0] if given else None)


def read_days(name: str, written: pd.Series) -> pd.Series:
    """The day as written. Seconds or milliseconds since 1970 are in UTC."""
    written = written.str[:LONGEST_DATE]
    ticks = written.where(written.str.fullmatch(_EPOCH)).astype(float)
    from_ticks = pd.to_datetime(ticks.where(ticks < 1e10, ticks / 1000), unit="s").dt.as_unit("us")
    written = written.str.replace(_SPOKEN_TIME, "", regex=True)
    try:
        days = read_dates(written.str.replace(r"^(\d{8})T\d{4,6}Z?$", r"\1", regex=True))
    except AmbiguousError as error:
        raise TocsinError(f"{name}: the date {error}") from error
    return days.fillna(from_ticks.dt.normalize())


def _longest_text(item: Item) -> tuple[Any, bool]:
    """Return it, and whether it is less than the article's body. With no text, return what stands for one."""
    texts = {}
    for name in NAMES["text"]:
        value = item.fields.get(name)
        if isinstance(value, list) and all(isinstance(part, str) for part in value):
            value = "\n\n".join(value)
        if isinstance(value, str):
            texts[name] = without_markup(value)
    if not any(texts.values()):
        given = _value(item, "text")
        return "" if texts and isinstance(given, str | list) else given, True
    name = max(texts, key=lambda name: len(_CUT_SHORT.sub("", texts[name]).strip()))
    text = texts[name]
    return text, name in SUMMARY_NAMES or not text.strip() or bool(_CUT_SHORT.search(text))


def _entry(item: Item, default_id: str, date: pd.Timestamp, bad_date: str) -> Entry:
    values = {field: _value(item, field) for field in ("id", "title", "url")}
    values["text"], is_summary = _longest_text(item)
    texts = {
        field: storable(str(value)) for field, value in values.items() if type(value) in (str, int, float)
    }
    has_id = bool(texts.get("id", "").strip())
    document = Document(
        id=texts["id"] if has_id else storable(default_id),
        text=texts.get("text", ""),
        title=" ".join(without_markup(texts.get("title", "")).split()),
        date=None if pd.isna(date) else date.date(),
        url=texts.get("url", "").strip(),
    )
    wrong_types = [field for field, value in values.items() if value is not None and field not in texts]
    is_too_long = len(document.title) + len(document.text) > MAX_CHARACTERS
    problems = [
        item.problem,
        wrong_types and f"Its '{wrong_types[0]}' is not text",
        is_too_long and f"It is over the limit of {MAX_CHARACTERS:,} characters",
        max(len(document.id.encode()), len(document.url.encode())) > LONGEST_NAME
        and f"Its id or url is over the limit of {LONGEST_NAME:,} bytes",
        bad_date and f"Its date {bad_date[:40]!r} cannot be read",
        values["text"] is None and not document.title and NO_TEXT,
    ]
    given_id = (document.id if isinstance(values["id"], str) else values["id"]) if has_id else None
    return Entry(
        item.line, document, given_id, item.fields, str(next(filter(None, problems), "")), is_summary
    )
