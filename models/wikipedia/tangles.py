"""Markup that no article needs, and that would take the parser minutes."""

import re
from collections import Counter

MOST_LEVELS = 100  # MediaWiki's own limit for templates.
BRACKET = re.compile(r"[{}\[\]]")
# For each of these that is left open, the rest of the text is searched.
TAG = re.compile(
    r"<(/?)(ref|references|sup|nowiki|pre|math|gallery|poem|source|syntaxhighlight|timeline|graph|score"
    r"|(?:no|only)include|includeonly)\b[^<>]*(?<!/)>",
    re.I,
)


def is_tangled(wikitext: str) -> bool:
    """Whether too many templates, links, tables or tags are open at once."""
    return len(wikitext) > MOST_LEVELS and (_has_deep_brackets(wikitext) or _has_open_tags(wikitext))


def _has_deep_brackets(wikitext: str) -> bool:
    depth = 0
    for bracket in BRACKET.findall(wikitext):
        depth = depth + 1 if bracket in "{[" else max(depth - 1, 0)
        if depth > 2 * MOST_LEVELS:
            return True
    return False


def _has_open_tags(wikitext: str) -> bool:
    left_open = Counter[str]()
    for slash, name in TAG.findall(wikitext):
        left_open[name.lower()] = 0 if slash else left_open[name.lower()] + 1
    return left_open.total() > MOST_LEVELS
