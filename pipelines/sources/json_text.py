"""JSON within limits, and messages for what comes in its place."""

import json
import re
from typing import Any

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.http import stated_error
from pipelines.sources.limits import check_bytes, check_size

MAX_DEPTH = 100
MAX_VALUES = 30_000_000
# Google puts this line before its JSON.
_JUNK = b")]}'"
_START = re.compile(rb"(\xef\xbb\xbf)?\s*(\{|\[\s*[{\[]|\)\]\}')")
_UNDER_A_REMARK = re.compile(rb'(\xef\xbb\xbf)?(```|//).*\n[\s\[]*\{\s*"')


def is_json(file: RawFile) -> bool:
    return bool(_START.match(file.body))


def read_json(file: RawFile, key: str) -> dict[str, Any]:
    """Return a JSON object that has `key`, or say what came in its place."""
    reply = read_value(file)
    if not isinstance(reply, dict) or key not in reply:
        raise TocsinError(f"{file.name} has no '{key}'{explanation(file.body)}.")
    return reply


def read_value(file: RawFile) -> Any:
    check_length(file)
    refuse_markup(file)
    try:
        return shallow(
            json.loads(file.body.partition(b"\n")[2] if file.body.startswith(_JUNK) else file.body)
        )
    except RecursionError:
        raise too_deep(file) from None
    except ValueError as error:
        ending = file.body[-80:].decode(errors="replace")
        raise TocsinError(f"{file.name} is not whole JSON ({error}). It ends with {ending!r}.") from error


def check_length(file: RawFile) -> None:
    """Parsed, a tiny value takes twenty times its size. Each follows a comma or a bracket."""
    check_bytes(file.name, len(file.body))
    check_size(file.name, sum(map(file.body.count, (b",", b"[", b"{"))), MAX_VALUES, "JSON values")


def shallow(value: Any) -> Any:
    """Raise RecursionError as the parser does, but early enough to leave later steps room on the stack."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        parts = (part for whole in level for part in (whole.values() if isinstance(whole, dict) else whole))
        if not (level := [part for part in parts if isinstance(part, dict | list)]):
            return value
    raise RecursionError


def too_deep(file: RawFile) -> TocsinError:
    return TocsinError(f"{file.name} is nested more than {MAX_DEPTH} levels deep.")


def explanation(body: bytes) -> str:
    """The end of a message, with the reason that an error reply gives. Such a reply is short."""
    reason = stated_error(body[:100_000])
    return f"; it says: {reason.rstrip('.')}" if reason else ""


def refuse_markup(file: RawFile) -> None:
    start = " ".join(file.body[:2000].decode("utf-8-sig", errors="replace").split())
    if start.startswith("<"):
        raise TocsinError(
            f"{file.name} is a web page (HTML or XML), not data. It starts with {start[:120]!r}."
        )
    if _UNDER_A_REMARK.match(file.body):
        raise TocsinError(f"{file.name} is JSON under a code fence or a comment. Keep only the JSON.")
