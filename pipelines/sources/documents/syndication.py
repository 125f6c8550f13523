"""RSS and Atom."""

import contextlib
import io
import re
import time
from typing import Any
from urllib.parse import urljoin

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.documents.entries import Item
from pipelines.sources.documents.pages import text_of_markup

MAX_FEED_BYTES = 50_000_000
_ENTITY = re.compile(rb"<!ENTITY[^>]*")
_END = re.compile(rb"</(\w+:)?(rss|feed|rdf)\s*>", re.I)
_ROOT = re.compile(rb"<(rss|feed|rdf:RDF|html)[\s>]", re.I)
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?")


def is_feed(start: bytes) -> bool:
    root = _ROOT.search(start)
    return root is not None and root[1].lower() != b"html"


def read_feed(file: RawFile, address: str = "") -> list[Item]:
    """`address` is where the feed came from, which its relative links start from. A saved one may say."""
    import feedparser

    # Any "&" may stand for the longest entity. feedparser drops those that hold others.
    longest = max(map(len, _ENTITY.findall(file.body)), default=0)
    if len(file.body) + longest * file.body.count(b"&") > MAX_FEED_BYTES:
        raise TocsinError(
            f"{file.name} is over the limit of {MAX_FEED_BYTES // 10**6} MB for a feed, with its entities."
        )
    try:
        # Given bytes, feedparser would try them as the name of a file.
        feed = feedparser.parse(io.BytesIO(file.body))
    except (ValueError, OverflowError) as error:
        raise TocsinError(f"{file.name} has a code such as &#xD800; that is no character: {error}") from error
    # feedparser makes what it can of bad XML, even of an item that stops in the middle of a number.
    is_cut_short = feed.bozo and not _END.search(file.body.replace(b"\0", b""))
    if is_cut_short or (not feed.entries and (feed.bozo or not feed.get("version"))):
        raise TocsinError(f"{file.name} is not a whole RSS or Atom feed.")
    own = (link.get("href") for link in feed.feed.get("links", ()) if link.get("rel") == "self")
    address = address or next(own, "") or feed.feed.get("link", "")
    return [Item(number, _fields(dict(entry), address)) for number, entry in enumerate(feed.entries, 1)]


def _fields(entry: dict[str, Any], address: str) -> dict[str, Any]:
    link, updated = _link(entry, address), entry.get("updated_parsed")
    texts = [entry.get("summary", ""), *(part.get("value", "") for part in entry.get("content", ()))]
    return {
        "id": entry.get("id") or link,
        "url": link,
        "title": text_of_markup(entry.get("title", "")),
        "date": _day(entry, "published") or _day(entry, "updated"),
        "updated": time.strftime("%Y-%m-%dT%H:%M:%S", updated) if updated else "",
        "summary": max(map(text_of_markup, texts), key=len),
    }


def _link(entry: dict[str, Any], address: str) -> str:
    """Where an item has no link, feedparser gives its id, which may be a bare number."""
    link: str = entry.get("link", "")
    if link and (link != entry.get("id") or "/" in link):
        with contextlib.suppress(ValueError):
            return urljoin(address, link)
    return link


def _day(entry: dict[str, Any], field: str) -> str | None:
    """feedparser reads `2016/6/29` as 1 January."""
    if written := _YEAR_FIRST.match(entry.get(field, "")):
        return written[0]
    parsed = entry.get(f"{field}_parsed")
    return time.strftime("%Y-%m-%d", parsed) if parsed else None
