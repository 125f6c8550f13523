"""The one reader of documents, for `import news`, `import labels` and `extract`. See docs/news.md."""

import re

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.documents import json_files, pages, pdfs, syndication
from pipelines.sources.documents.entries import Entry, Item, entries_of
from pipelines.sources.limits import OLD_OFFICE, ZIP, unpacked

__all__ = ["Entry", "read_documents"]

FORMATS = "JSON Lines, HTML, PDF, text or a feed"
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.I)
_TABLE_NAME = re.compile(r"\.(csv|tsv|xlsx?|ods|parquet)(\.gz)?$", re.I)
# Plain text may begin with a bracket too, as in "[Reuters]".
_JSON_START = re.compile(rb'\{\s*["}]|\[\s*[{\]]')
_MARKUP_START = re.compile(rb"<[!?a-zA-Z]")


def read_documents(file: RawFile) -> list[Entry]:
    """Return an entry for each document, good or bad, in order. Raise TocsinError if none can be read."""
    body = unpacked(file).removeprefix(b"\xef\xbb\xbf")
    return entries_of(file.name, _items(RawFile(file.name, body)))


def _items(file: RawFile) -> list[Item]:
    start = file.body[:4000].lstrip()
    if not file.body.strip():
        raise TocsinError(f"{file.name} is empty.")
    if start.startswith(b"%PDF-"):
        return [Item(1, pdfs.read_pdf(file))]
    if start.startswith(rb"{\rtf"):
        raise TocsinError(f"{file.name} is RTF. Save it as plain text, HTML or PDF.")
    if start.startswith((ZIP, OLD_OFFICE)):
        raise TocsinError(f"{file.name} is an Office file or a zip archive. Documents come as {FORMATS}.")
    if _MARKUP_START.match(start):
        if syndication.is_feed(start):
            return syndication.read_feed(file)
        return [Item(1, pages.read_html(file))]
    if b"\0" in start:
        raise TocsinError(f"{file.name} is not UTF-8 text. Save it as {FORMATS}, in UTF-8.")
    if _JSON_START.match(start) or _JSON_NAME.search(file.name):
        return json_files.read_json(file)
    if _TABLE_NAME.search(file.name):
        raise TocsinError(f"{file.name} is a table. Documents come as {FORMATS}.")
    return [Item(1, pages.read_text(file))]
