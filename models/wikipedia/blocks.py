"""An article cut into paragraphs, tables and templates, so that only those that change are read again."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from models.wikipedia.markup import COMMENT, plain

HEADING = re.compile(r"(={2,6})(.+?)={2,6}\s*")
TABLE_START = re.compile(r"(?:\s|:|<\w[^<>]*>)*\{\|")
# These tell of other outbreaks, or of none.
ASIDE = re.compile(
    r"background|(previous|past|earlier|prior|other|unrelated|separate|historical) .*(outbreak|epidemic)"
    r"|comparison|projection|prediction|forecast|model|estimate|virology|symptom|vaccin|research|econom"
    r"|see also|references|notes|external links|further reading|misinformation",
    re.I,
)


class Block(NamedTuple):
    text: str
    headings: tuple[str, ...]


def blocks(wikitext: str) -> Iterator[Block]:
    path: dict[int, str] = {}
    headings: tuple[str, ...] = ()
    lines, depth, is_aside = list[str](), 0, False
    for line in COMMENT.sub("", wikitext).splitlines():
        # A heading also ends whatever an editor left open.
        heading = HEADING.fullmatch(line) if line[:2] == "==" else None
        if not heading and line and not is_aside:
            lines.append(line)
            depth += opened_by(line)
        if lines and (heading or depth <= 0):
            yield Block("\n".join(lines), headings)
            lines, depth = [], 0
        if heading:
            level = len(heading[1])
            path = {above: name for above, name in path.items() if above < level} | {level: heading[2]}
            headings, is_aside = section(tuple(path.values()))
    if lines:
        yield Block("\n".join(lines), headings)


@lru_cache(maxsize=2**14)
def opened_by(line: str) -> int:
    """How many more templates and tables the line opens than it closes."""
    start = line.lstrip()
    tables = bool(TABLE_START.match(line)) - (start.startswith("|}") and not start.startswith("|}}"))
    return line.count("{{") - line.count("}}") + tables


@lru_cache(maxsize=2**12)
def section(written: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
    headings = tuple(map(plain, written))
    return headings, any(map(ASIDE.search, headings))
