"""Which edits other editors undid, or the wiki itself marked as harmful."""

import re
from collections.abc import Sequence

from models.wikipedia.revisions import Edit

# As MediaWiki does, a return to a text from further back is taken for a new edit.
REVERT_RADIUS = 15
UNDID = re.compile(r"und(?:id|o) revision (?:\[\[[^\]|]*\|)?(\d+)", re.I)
OF_VANDALISM = re.compile(r"\brvv\b|vandal(?!ism\?)|hoax", re.I)
BLANKED = re.compile(r"blanked the page|replaced content with", re.I)
HARMFUL_TAGS = frozenset({"mw-blank", "mw-replace", "blanking", "possible vandalism"})
LEAST_KEPT = 0.1


def bad_edits(edits: Sequence[Edit]) -> dict[int, str]:
    """Return `reverted` or `vandalism` by position."""
    flags: dict[int, str] = {}
    position = {edit.revision.id: at for at, edit in enumerate(edits)}
    last_with: dict[str, int] = {}
    size = 0
    for at, (revision, changes) in enumerate(edits):
        undone = [position[int(n)] for n in UNDID.findall(revision.comment) if position.get(int(n), at) < at]
        restored = last_with.get(changes.fingerprint) if changes else None
        if restored is not None and at - restored <= REVERT_RADIUS + 1:
            undone += range(restored + 1, at)
        is_vandalism = OF_VANDALISM.search(revision.comment) and "not vandal" not in revision.comment.lower()
        for earlier in undone:
            flags[earlier] = "vandalism" if is_vandalism else flags.get(earlier, "reverted")
        is_emptied = changes is not None and changes.size < LEAST_KEPT * size and not undone
        if HARMFUL_TAGS.intersection(revision.tags) or BLANKED.search(revision.comment) or is_emptied:
            flags[at] = "vandalism"
        elif "mw-reverted" in revision.tags:
            flags[at] = "reverted"
        if changes:
            last_with[changes.fingerprint], size = at, changes.size
    return flags
