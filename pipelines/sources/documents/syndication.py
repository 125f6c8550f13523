"""RSS and Atom."""

import io
import re
import time
from typing import Any
from urllib.parse import urljoin

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.documents.entries import Item
from pipelines.sources.documents.pages import text_of_markup

_ROOT = re.compile(rb"<(rss|feed|rdf:RDF|html)[\s>]", re.I)
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?")


def is_feed(start: bytes) -> bool:
    root = _ROOT.search(start)
    return root is not None and root[1].lower() != b"html"


def read_feed(file: RawFile, address: str = "") -> list[Item]:
    """`address` is where the feed came from, which its relative links start from."""
    import feedparser

    # Given bytes, feedparser would try them as the name of a file.
    feed = feedparser.parse(io.BytesIO(file.body))
    if not feed.entries and (feed.bozo or not feed.get("version")):
        raise TocsinError(f"{file.name} is not a whole RSS or Atom feed.")
    return [Item(number, _fields(dict(entry), address)) for number, entry in enumerate(feed.entries, 1)]


def _fields(entry: dict[str, Any], address: str) -> dict[str, Any]:
    link = entry.get("link", "")
    if link.startswith("/") and not link.startswith("//"):
        link = urljoin(address, link)
    texts = [entry.get("summary", ""), *(part.get("value", "") for part in entry.get("content", ()))]
    return {
        "id": entry.get("id") or link,
        "url": link,
        "title": text_of_markup(entry.get("title", "")),
        "date": _day(entry, "published") or _day(entry, "updated"),
        "text": max(map(text_of_markup, texts), key=len),
    }


def _day(entry: dict[str, Any], field: str) -> str | None:
    """feedparser reads `2016/6/29` as 1 January."""
    if written := _YEAR_FIRST.match(entry.get(field, "")):
        return written[0]
    parsed = entry.get(f"{field}_parsed")
    return time.strftime("%Y-%m-%d", parsed) if parsed else None
