"""Revisions in the XML of Special:Export and of Wikimedia's dumps, one at a time."""

import re
from collections.abc import Iterator
from typing import IO

from lxml import etree

from models.errors import TocsinError
from pipelines.sources.wikipedia.content import MAX_REVISION_BYTES, Given, wiki_in

# It leaves no room for a DOCTYPE, and so none for entities.
OPENING = re.compile(rb"(<\?xml[^>]*>\s*)?(<!--[^>]*-->\s*)*<mediawiki\b")
WANTED = ("{*}base", "{*}revision", "{*}page", "{*}logitem")
CHUNK_BYTES = 2**15


def read_export(name: str, stream: IO[bytes]) -> Iterator[Given]:
    wiki = wiki_in(name)
    try:
        for element in _elements(name, stream):
            if element.tag.endswith("base"):
                wiki = wiki_in(name, element.text or "")
            elif element.tag.endswith("revision"):
                yield _given(wiki, element.getparent(), element)
            element.clear()
            before = element.getprevious()
            if before is not None and before.tag == element.tag:
                element.getparent().remove(before)
    except etree.XMLSyntaxError as error:
        # libxml2 suggests an option that only a programmer could set.
        cause = re.sub(r", \w+ XML_PARSE_HUGE( option)?\s*", "", error.msg)
        raise TocsinError(f"{name} is not whole XML: {cause}.") from error


def _elements(name: str, stream: IO[bytes]) -> Iterator[etree._Element]:
    """What lies between two of them stays in memory, so it is limited."""
    parser = etree.XMLPullParser(tag=WANTED, resolve_entities=False)
    held = 0
    while chunk := stream.read(CHUNK_BYTES):
        parser.feed(chunk)
        held += len(chunk)
        for _, element in parser.read_events():
            held = 0
            yield element
        if held > MAX_REVISION_BYTES:
            raise TocsinError(f"{name} has over {MAX_REVISION_BYTES // 10**6} MB of XML in one revision.")
    parser.close()
    yield from (element for _, element in parser.read_events())


def _given(wiki: str, page: etree._Element, revision: etree._Element) -> Given:
    title, text = _child(page, "title"), revision.find("{*}text")
    is_hidden = text is not None and "deleted" in text.attrib
    fields = {
        "wiki": wiki,
        "page": _child(page, "id") or title,
        "title": title,
        "revision": _child(revision, "id") or None,
        "time": _child(revision, "timestamp") or None,
        "comment": _child(revision, "comment"),
        "hidden": is_hidden,
    }
    # A stub dump gives each text's size, and not the text.
    is_given = text is not None and not is_hidden and (text.text or text.get("bytes", "0") == "0")
    return Given(fields, (text.text or "") if is_given else None)


def _child(element: etree._Element, name: str) -> str:
    return next((child.text or "" for child in element.iterchildren(f"{{*}}{name}")), "").strip()
