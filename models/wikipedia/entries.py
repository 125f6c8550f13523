"""Each figure's life in the article: the edit that put it there, and what became of it."""

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from models.wikipedia.reverts import bad_edits
from models.wikipedia.revisions import WHOLE, Changes, Edit, Revision, Series, Statement
from models.wikipedia.swaps import added_disorder, swapped_series

SWAPPED = "swapped columns"
A_REPAIR = re.compile(r"\b(fix|correct)", re.I)
# Editors who leave a doubtful edit standing for this long take it to be right.
STANDS = dt.timedelta(days=14)
SAME_SITTING = dt.timedelta(hours=6)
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
        self.values: dict[Series, dict[dt.date, int]] = defaultdict(dict)
        self.swapped: dict[Series, list[Entry]] = {}
        self.surely_swapped: set[Series] = set()

    def apply(self, at: int, revision: Revision, changes: Changes, flag: str) -> None:
        """What a bad edit removes stays in force, so that its revert has nothing to add."""
        self.copies.subtract(changes.removed)
        self.copies.update(changes.added)
        gone = [self.standing[s] for s in set(changes.removed) if self.copies[s] <= 0 and s in self.standing]
        new = [statement for statement in dict.fromkeys(changes.added) if statement not in self.standing]
        self.accept_old_swaps(revision)
        if not flag:
            self.follow_swaps(revision, gone, new)
        for entry in gone:
            if entry.flag or not (flag or entry.statement.series in self.swapped):
                del self.standing[entry.statement]
                entry.removed = at
        for entry in withdrawn(
            [entry for entry in gone if entry.removed is not None], changes.added, revision
        ):
            entry.is_withdrawn = True
        for statement in new:
            own = flag or (SWAPPED if statement.series in self.swapped else "undated" * statement.is_undated)
            self.standing[statement] = entry = Entry(statement, revision, at, own)
            self.entries.append(entry)
            if own == SWAPPED:
                self.swapped[statement.series].append(entry)
            elif not own:
                self.values[statement.series][statement.date] = statement.value

    def follow_swaps(self, revision: Revision, gone: list[Entry], new: list[Statement]) -> None:
        """The figures decide whether an exchange is a fault or a repair. If they cannot, the summary does."""
        repaired = {entry.statement.series for entry in gone if entry.flag == SWAPPED}
        for series in repaired:
            self.swapped.pop(series, None)
        self.surely_swapped -= repaired
        exchanged = set() if repaired else swapped_series([entry.statement for entry in gone], new)
        harm = added_disorder(self.values, exchanged, new) if exchanged else 0
        if harm > 0 or (harm == 0 and not A_REPAIR.search(revision.comment)):
            self.swapped = {series: [] for series in exchanged} | self.swapped
            self.surely_swapped |= exchanged if harm else set()

    def accept_old_swaps(self, revision: Revision) -> None:
        for series, entries in list(self.swapped.items()):
            if not entries or (series not in self.surely_swapped and age(entries[0], revision) > STANDS):
                del self.swapped[series]
                for entry in entries:
                    entry.flag = "" if entry.removed is None else entry.flag


def entries_of(edits: Sequence[Edit], whole: str) -> list[Entry]:
    ledger, flags = Ledger(), bad_edits(edits)
    for at, (revision, changes) in enumerate(edits):
        if changes and (changes.added or changes.removed):
            ledger.apply(at, revision, placed(changes, whole), flags.get(at, ""))
    last_good = max(set(range(len(edits))) - set(flags), default=-1)
    for entry in ledger.standing.values():
        # A partial revert, or the split of an article, spares figures that were never in doubt.
        if entry.added in flags and entry.added < last_good:
            is_spared = entry.flag == "reverted" or age(entry, edits[last_good].revision) > STANDS
            entry.flag = "" if is_spared else entry.flag
    return ledger.entries


def age(entry: Entry, revision: Revision) -> dt.timedelta:
    return revision.time - entry.revision.time if revision.time and entry.revision.time else STANDS


def placed(changes: Changes, whole: str) -> Changes:
    def named(statements: list[Statement]) -> list[Statement]:
        return [
            replace(s, series=s.series._replace(place=whole)) if s.series.place == WHOLE else s
            for s in statements
        ]

    return changes.model_copy(update={"added": named(changes.added), "removed": named(changes.removed)})


def withdrawn(gone: Sequence[Entry], added: Sequence[Statement], revision: Revision) -> Iterator[Entry]:
    """A figure that was corrected, archived, or overwritten by a later day's is not withdrawn."""
    if not added and len({entry.statement.date for entry in gone}) >= FEWEST_ARCHIVED:
        return
    days: dict[Series, dict[dt.date, int]] = defaultdict(dict)
    for statement in added:
        days[statement.series][statement.date] = statement.value
    for entry in gone:
        old, later = entry.statement, days[entry.statement.series]
        is_overwritten = old.series.origin == "infobox" or (old.is_latest and later and max(later) > old.date)
        # Its correction has another date only because midnight came between them.
        is_a_slip = later and not old.written_day and age(entry, revision) < SAME_SITTING
        if old.date not in later and (not is_overwritten or (is_a_slip and later[max(later)] < old.value)):
            yield entry
