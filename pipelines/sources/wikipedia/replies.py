"""Revisions in a reply of the MediaWiki Action API, in either format version."""

from collections.abc import Iterator
from typing import Any

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.json_text import read_json
from pipelines.sources.wikipedia.content import Given, wiki_in


def pages_of(reply: dict[str, Any]) -> list[dict[str, Any]]:
    pages = reply["query"]["pages"]
    return list(pages.values() if isinstance(pages, dict) else pages)


def is_set(part: dict[str, Any], flag: str) -> bool:
    """Version 1 writes a flag that is set as an empty string."""
    return part.get(flag, False) is not False


def read_reply(file: RawFile) -> Iterator[Given]:
    reply = read_json(file, "query")
    try:
        for page in pages_of(reply):
            wiki = wiki_in(file.name, page.get("fullurl", ""))
            for revision in page.get("revisions", ()):
                yield _given(wiki, page, revision)
    except (KeyError, TypeError, AttributeError) as error:
        raise TocsinError(f"{file.name} is not laid out as pages with revisions ({error!r}).") from error


def _given(wiki: str, page: dict[str, Any], revision: dict[str, Any]) -> Given:
    slot = revision.get("slots", {}).get("main", revision)
    text = slot.get("content", slot.get("*"))
    is_hidden = is_set(slot, "texthidden") or is_set(revision, "sha1hidden")
    is_missing = is_set(slot, "textmissing") or not isinstance(text, str)
    fields = {
        "wiki": wiki,
        "page": page.get("pageid", page.get("title")),
        "title": page.get("title", ""),
        "revision": revision.get("revid"),
        "time": revision.get("timestamp"),
        "comment": revision.get("comment") or "",
        "tags": revision.get("tags") or (),
        "hidden": is_hidden,
    }
    return Given(fields, None if is_hidden or is_missing else text)
