"""Revisions in the XML of Special:Export and of Wikimedia's dumps, one at a time."""

import re
from collections.abc import Iterator
from typing import IO

from lxml import etree

from models.errors import TocsinError
from pipelines.sources.wikipedia.content import Given, wiki_in

# It leaves no room for a DOCTYPE, and so none for entities.
OPENING = re.compile(rb"(<\?xml[^>]*>\s*)?(<!--[^>]*-->\s*)*<mediawiki\b")


def read_export(name: str, stream: IO[bytes]) -> Iterator[Given]:
    wiki = wiki_in(name)
    wanted = ("{*}base", "{*}revision", "{*}page", "{*}logitem")
    try:
        for _, element in etree.iterparse(stream, tag=wanted, resolve_entities=False):
            if element.tag.endswith("base"):
                wiki = wiki_in(name, element.text or "")
            elif element.tag.endswith("revision"):
                yield _given(wiki, element.getparent(), element)
            element.clear()
            before = element.getprevious()
            if before is not None and before.tag == element.tag:
                element.getparent().remove(before)
    except etree.XMLSyntaxError as error:
        raise TocsinError(f"{name} is not whole XML: {error.msg}.") from error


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
