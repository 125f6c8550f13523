"""JSON as people and tools save it, and the replies of WHO's API and GDELT."""

import json
import re
from typing import Any

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.documents import who
from pipelines.sources.documents.entries import NAMES, Item, folded
from pipelines.sources.http import stated_error
from pipelines.sources.json_text import check_length, shallow, too_deep
from pipelines.sources.limits import check_records

_INDENTED_OBJECT = re.compile(rb"\s*\{[ \t\r]*\n")
_GAP = re.compile(r"[\s,]*")


def read_json(file: RawFile) -> list[Item]:
    check_length(file)
    try:
        wholes = _sequence(file.body) if _INDENTED_OBJECT.match(file.body) else [_decoded(file.body)]
    except (ValueError, RecursionError) as error:
        spans_lines = file.body.lstrip().startswith(b"[") or _INDENTED_OBJECT.match(file.body)
        items = [] if spans_lines else _lines(file)
        if not all(item.problem for item in items):
            return items
        if isinstance(error, RecursionError):
            raise too_deep(file) from None
        raise TocsinError(f"{file.name} is neither whole JSON nor JSON Lines in UTF-8: {error}") from None
    values = [value for whole in wholes for value in _listed(file, whole)]
    check_records(file.name, len(values), "documents")
    return [_item(number, value) for number, value in enumerate(values, 1)]


def _lines(file: RawFile) -> list[Item]:
    check_records(file.name, max(file.body.count(b"\n"), file.body.count(b"\r")), "lines")
    return [_line(number, line) for number, line in enumerate(file.body.splitlines(), 1) if line.strip()]


def _sequence(body: bytes) -> list[Any]:
    """Values that follow one another over several lines each, as jq writes them."""
    text, decoder = body.decode().strip(), json.JSONDecoder(strict=False)
    values, end = [], 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        value, end = decoder.raw_decode(text, gap.end())
        values.append(shallow(value))
    return values


def _decoded(body: bytes) -> Any:
    return shallow(json.loads(body.decode("utf-8-sig"), strict=False))


def _line(number: int, line: bytes) -> Item:
    try:
        return _item(number, _decoded(line.rstrip(b", \t")))
    except UnicodeDecodeError:
        return Item(number, {}, "It is not UTF-8")
    except (ValueError, RecursionError) as error:
        return Item(number, {}, f"It is not JSON: {getattr(error, 'msg', 'too large or too deep')}")


def _listed(file: RawFile, whole: Any) -> list[Any]:
    """A reply wraps its list of documents in an object, which has no id or text of its own."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    names = set(folded(whole))
    is_document = not names.isdisjoint([*NAMES["id"], *NAMES["text"], *NAMES["url"]])
    has_title = not names.isdisjoint(NAMES["title"])
    if (is_document or has_title) and all(isinstance(column, dict) for column in whole.values()):
        return _rows(whole)
    lists = [value for value in whole.values() if isinstance(value, list)]
    if is_document or (has_title and not any(isinstance(part, dict) for parts in lists for part in parts)):
        return [whole]
    if len(lists) == 1:
        return lists[0]
    if reason := stated_error(file.body):
        raise TocsinError(f"{file.name} holds no documents; it says: {reason}")
    return [whole]


def _rows(columns: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """By default pandas writes each column as an object from index to value."""
    index = dict.fromkeys(label for column in columns.values() for label in column)
    return [{name: column.get(label) for name, column in columns.items()} for label in index]


def _item(number: int, value: Any) -> Item:
    if not isinstance(value, dict):
        return Item(number, {}, "It is not a JSON object")
    if "UrlName" in value:
        return Item(number, who.notice_fields(value))
    return Item(number, _headline_fields(value) if "seendate" in value else value)


def _headline_fields(article: dict[str, Any]) -> dict[str, Any]:
    """GDELT has no text, and puts spaces around a title's punctuation."""
    title = re.sub(r"(?<=\d) ([,.]) (?=\d{3}\b)| ([,.?!:;%])", r"\1\2", str(article.get("title") or ""))
    url = article.get("url")
    return {"id": url, "url": url, "title": title, "date": article["seendate"], "text": ""}
