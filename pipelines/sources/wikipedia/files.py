"""From a file of any form to a row for each revision. The content decides which form it is."""

import bz2
import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from typing import IO, Any, cast

import pandas as pd
from pydantic import ValidationError

from models.errors import TocsinError
from pipelines.digests import digest_of
from pipelines.sources.base import RawFile
from pipelines.sources.limits import GZIP, MAX_BYTES, check_records
from pipelines.sources.wikipedia import exports
from pipelines.sources.wikipedia.content import (
    MAX_REVISION_BYTES,
    SEPARATOR,
    Content,
    Given,
    wiki_in,
    without_users,
)
from pipelines.sources.wikipedia.replies import read_reply
from pipelines.warehouse.pieces import Pieces, cut

HEAD_BYTES = 4000
# Wikitext too may open with a brace or a tag.
JSON = re.compile(rb'(\[\s*)?\{\s*"')
OTHER_MARKUP = re.compile(rb"<(\?xml|!doctype|html)", re.I)
SUFFIXES = re.compile(r"(\.(txt|wiki|wikitext|mediawiki|gz|bz2))+$", re.I)
ROW_TYPES = {
    **dict.fromkeys(["key", "id", "problem", "caveat"], "str"),
    "content": "object",
    "date": "datetime64[us]",
    "characters": "int64",
    "line": "int64",
}


def revision_rows(name: str, stream: IO[bytes], pieces: Pieces) -> pd.DataFrame:
    """Return the columns of `ROW_TYPES`, where `line` counts revisions. The texts go into `pieces`."""
    rows = []
    try:
        for line, given in enumerate(_revisions(name, _unpacked(stream)), 1):
            check_records(name, line, "revisions")
            rows.append(_row(given, pieces) | {"line": line})
    except (OSError, EOFError, zlib.error) as error:
        raise TocsinError(f"{name} is damaged: {error}") from error
    return pd.DataFrame(rows, columns=list(ROW_TYPES)).astype(ROW_TYPES)


def _head(stream: IO[bytes]) -> bytes:
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    return head


def _unpacked(stream: IO[bytes]) -> IO[bytes]:
    head = _head(stream)
    if head.startswith(GZIP):
        return cast(IO[bytes], gzip.GzipFile(fileobj=stream))
    return bz2.BZ2File(stream) if re.match(rb"BZh\d", head) else stream


def _revisions(name: str, stream: IO[bytes]) -> Iterator[Given]:
    head = _head(stream)
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if exports.OPENING.match(start):
        stream.seek(len(head) - len(start))
        return exports.read_export(name, stream)
    if OTHER_MARKUP.match(start):
        raise TocsinError(f"{name} is a web page or other XML, not wikitext or a file from Special:Export.")
    body = stream.read(MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        raise TocsinError(f"{name} holds over {MAX_BYTES // 10**6} MB, which only XML may. Split it.")
    return read_reply(RawFile(name, body)) if JSON.match(start) else iter([_bare(name, body)])


def _bare(name: str, body: bytes) -> Given:
    try:
        text = body.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise TocsinError(f"{name} is not wikitext, JSON or XML in UTF-8, whether plain, gzip or bz2.")
    if not text.strip():
        raise TocsinError(f"{name} is empty.")
    if SUFFIXES.sub("", name).lower().endswith((".json", ".xml", ".csv")):  # Any text passes for wikitext.
        raise TocsinError(
            f"{name} is neither an API reply nor Special:Export XML. It starts with {text[:40]!r}."
        )
    if _is_cut_short(text):
        raise TocsinError(
            f"{name} stops inside a table or template. If it is whole, end it with a line break."
        )
    return Given({"wiki": wiki_in(name), "page": SUFFIXES.sub("", name) or name}, text)


def _is_cut_short(text: str) -> bool:
    """The figure that it stops in may have lost digits."""
    is_open = text.rfind("{|") > text.rfind("|}") or text.rfind("{{") > text.rfind("}}")
    return is_open and not text.endswith(("\n", "\r"))


def _row(given: Given, pieces: Pieces) -> dict[str, Any]:
    row = {
        "id": str(given.fields.get("revision") or given.fields["page"]),
        "characters": len(given.text or ""),
    }
    bad = row | {"key": "", "content": {}, "caveat": ""}
    if len(given.text or "") > MAX_REVISION_BYTES:
        return bad | {"problem": f"It is over the limit of {MAX_REVISION_BYTES // 10**6} MB"}
    try:
        content = Content.model_validate(given.fields)
    except ValidationError as error:
        fault = error.errors()[0]
        return bad | {"problem": f"Its {fault['loc'][0]}, {str(fault['input'])[:40]!r}, cannot be read"}
    own = None if given.text is None else cut(given.text, pieces)
    content = content.model_copy(update={"pieces": own, "comment": without_users(content.comment)})
    name = content.revision or digest_of(str(content.time), *own or ())
    return row | {
        "key": f"{content.article}{SEPARATOR}{name}",
        "content": content.model_dump(mode="json"),
        "date": content.time and content.time.date(),
        "problem": "",
        "caveat": "hidden" if content.hidden else "with no text" if own is None else "",
    }
