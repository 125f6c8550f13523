"""JSON Lines, a JSON array, and the replies of WHO's API and GDELT."""

import json
import re
from typing import Any

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.documents import who
from pipelines.sources.documents.entries import NAMES, Item, folded
from pipelines.sources.http import stated_error


def read_json(file: RawFile) -> list[Item]:
    try:
        whole = _decoded(file.body)
    except (ValueError, RecursionError) as error:
        lines = [(number, line) for number, line in enumerate(file.body.splitlines(), 1) if line.strip()]
        items = [_line(number, line) for number, line in lines]
        if file.body.lstrip().startswith(b"[") or all(item.problem for item in items):
            raise TocsinError(f"{file.name} is neither whole JSON nor JSON Lines in UTF-8: {error}") from None
        return items
    return [_item(number, value) for number, value in enumerate(_listed(file, whole), 1)]


def _decoded(body: bytes) -> Any:
    return json.loads(body.decode("utf-8-sig"), strict=False)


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
    if {*NAMES["id"], *NAMES["text"], *NAMES["url"]} & set(folded(whole)):
        return [whole]
    lists = [value for value in whole.values() if isinstance(value, list)]
    if len(lists) == 1:
        return lists[0]
    if reason := stated_error(file.body):
        raise TocsinError(f"{file.name} holds no documents; it says: {reason}")
    return [whole]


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
