"""Each figure's life in the article: the edit that put it there, and what became of it."""

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from models.wikipedia.reverts import bad_edits
from models.wikipedia.revisions import WHOLE, Changes, Edit, Revision, Series, Statement

SWAPPED = "swapped columns"
A_REPAIR = re.compile(r"\b(fix|correct)", re.I)
# Editors who leave a swap standing for this long take it to be right.
SWAP_STANDS = dt.timedelta(days=14)
# An edit that only removes this many days' figures is making room, not correcting them.
FEWEST_ARCHIVED = 5


@dataclass(eq=False)
class Entry:
    """`added` and `removed` are positions among the edits."""

    statement: Statement
    revision: Revision
    added: int
    flag: str = ""
    removed: int | None = None
    is_withdrawn: bool = False


class Ledger:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.standing: dict[Statement, Entry] = {}
        self.copies = Counter[Statement]()
        self.swapped: dict[Series, list[Entry]] = {}

    def apply(self, at: int, revision: Revision, changes: Changes, flag: str) -> None:
        """What a bad edit removes stays in force, so that its revert has nothing to add."""
        self.copies.subtract(changes.removed)
        self.copies.update(changes.added)
        gone = [self.standing[s] for s in set(changes.removed) if self.copies[s] <= 0 and s in self.standing]
        new = [statement for statement in dict.fromkeys(changes.added) if statement not in self.standing]
        self.accept_old_swaps(revision)
        for entry in gone:
            if entry.flag == SWAPPED and not flag:
                self.swapped.pop(entry.statement.series, None)
        is_repair = A_REPAIR.search(revision.comment) or any(entry.flag == SWAPPED for entry in gone)
        for series in () if is_repair or flag else swapped_series([entry.statement for entry in gone], new):
            self.swapped.setdefault(series, [])

        for entry in gone:
            if entry.flag or not (flag or entry.statement.series in self.swapped):
                del self.standing[entry.statement]
                entry.removed = at
        for entry in withdrawn([entry for entry in gone if entry.removed is not None], changes.added):
            entry.is_withdrawn = True
        for statement in new:
            own = flag or (SWAPPED if statement.series in self.swapped else "undated" * statement.is_undated)
            self.standing[statement] = entry = Entry(statement, revision, at, own)
            self.entries.append(entry)
            if own == SWAPPED:
                self.swapped[statement.series].append(entry)

    def accept_old_swaps(self, revision: Revision) -> None:
        for series, entries in list(self.swapped.items()):
            since = entries[0].revision.time if entries else None
            if not entries or (since and revision.time and revision.time - since > SWAP_STANDS):
                del self.swapped[series]
                for entry in entries:
                    entry.flag = "" if entry.removed is None else entry.flag


def entries_of(edits: Sequence[Edit], whole: str) -> list[Entry]:
    ledger, flags = Ledger(), bad_edits(edits)
    for at, (revision, changes) in enumerate(edits):
        if changes and (changes.added or changes.removed):
            ledger.apply(at, revision, placed(changes, whole), flags.get(at, ""))
    return ledger.entries


def placed(changes: Changes, whole: str) -> Changes:
    def named(statements: list[Statement]) -> list[Statement]:
        return [
            replace(s, series=s.series._replace(place=whole)) if s.series.place == WHOLE else s
            for s in statements
        ]

    return changes.model_copy(update={"added": named(changes.added), "removed": named(changes.removed)})


def swapped_series(gone: Sequence[Statement], new: Sequence[Statement]) -> set[Series]:
    """Those of which most changed figures came from another series, in exchange for their own."""
    before = {(s.series, s.written_day): s.value for s in gone if s.series.origin != "prose"}
    moves: dict[tuple[str, int, int], list[Series]] = defaultdict(list)
    for statement in new:
        if (old := before.get((statement.series, statement.written_day))) not in (None, statement.value):
            moves[statement.written_day, old or 0, statement.value].append(statement.series)
    changed = Counter(series for own in moves.values() for series in own)
    exchanged = Counter(
        series for (day, old, value), own in moves.items() if (day, value, old) in moves for series in own
    )
    return {series for series, count in exchanged.items() if 2 * count > changed[series]}


def withdrawn(gone: Sequence[Entry], added: Sequence[Statement]) -> Iterator[Entry]:
    """A figure that was corrected, archived, or overwritten by a later day's is not withdrawn."""
    if not added and len({entry.statement.date for entry in gone}) >= FEWEST_ARCHIVED:
        return
    days: dict[Series, set[dt.date]] = defaultdict(set)
    for statement in added:
        days[statement.series].add(statement.date)
    for entry in gone:
        old, later = entry.statement, days[entry.statement.series]
        is_overwritten = old.series.origin == "infobox" or (old.is_latest and later and max(later) > old.date)
        if old.date not in later and not is_overwritten:
            yield entry
