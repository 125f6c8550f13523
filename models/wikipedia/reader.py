"""What each revision changed. Only the blocks that differ from the revision before are parsed."""

import datetime as dt
import hashlib
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import wikitextparser as wtp
from cachetools import LRUCache

from models.errors import TocsinError
from models.text.copies import copy_groups
from models.text.numbers import Number
from models.text.reading import Reader
from models.text.tagger import CountTagger
from models.wikipedia import charts
from models.wikipedia.blocks import TABLE_START, Block, blocks
from models.wikipedia.days import A_YEAR, UNDATED, Calendar, newest_cited
from models.wikipedia.grids import grids
from models.wikipedia.infoboxes import OUTBREAK, infobox_statements
from models.wikipedia.markup import NOTES, name_of, plain
from models.wikipedia.prose import ProseReader, sentences_of
from models.wikipedia.revisions import Changes, Edit, Revision, Statement
from models.wikipedia.tables import table_statements
from models.wikipedia.tangles import is_tangled

log = logging.getLogger(__name__)

MOST_CHARACTERS = 2**21  # MediaWiki's own limit.
LONGEST_PARAGRAPH = 20_000  # Reading slows with the square of the numbers in a sentence.
REMEMBERED_STATEMENTS = 200_000
WITH_FIGURES = re.compile(r"\{\{[^{}|]*(?:infobox|chart|graph)", re.I)
A_TABLE = re.compile(f"^{TABLE_START.pattern}", re.M)


class ArticleReader:
    """`today` is the day of a revision that has no time and cites no source."""

    def __init__(self, reader: Reader, tagger: CountTagger, today: dt.date) -> None:
        self.reader, self.prose, self.today = reader, ProseReader(reader, tagger), today
        self.known = LRUCache[Block, list[Statement]](REMEMBERED_STATEMENTS, lambda found: len(found) + 10)

    def edits(self, revisions: Iterable[Revision], after: Revision | None = None) -> Iterator[Edit]:
        """Take one article's revisions, oldest first. `after` is the last visible one before them."""
        self.known.clear()
        before = blocks_of(after) if after else Counter[Block]()
        day = self.day_of(after, is_first=False) if after else None
        for revision in revisions:
            if revision.text is None:
                yield Edit(revision, None)
                continue
            now = blocks_of(revision)
            removed = self.statements(before - now, day) if day else Counter[Statement]()
            is_first, day = day is None, self.day_of(revision, day is None)
            added = self.statements(now - before, day, is_first)
            changes = Changes.model_construct(
                fingerprint=hashlib.sha1(revision.text.encode(errors="replace")).hexdigest()[:16],
                size=len(revision.text),
                added=list((added - removed).elements()),
                removed=list((removed - added).elements()),
            )
            yield Edit(replace(revision, text=None), changes)
            before = now

    def day_of(self, revision: Revision, is_first: bool) -> dt.date:
        """An article that is first seen long after its last source describes that time, not the present."""
        if revision.time and not is_first:
            return revision.time.date()
        cited = newest_cited(revision.text or "")
        if revision.time is None:
            return min(cited or self.today, self.today)
        return cited if cited and revision.time.date() - cited > A_YEAR / 2 else revision.time.date()

    def statements(self, own: Counter[Block], day: dt.date, is_first: bool = False) -> Counter[Statement]:
        found = Counter[Statement]()
        for block in own.elements():
            if (known := self.known.get(block)) is None:
                known = list(self.read(block, day))
                if len(known) < REMEMBERED_STATEMENTS / 2:
                    self.known[block] = known
            found.update(map(unless_dated, known) if is_first and block.headings else known)
        return found

    def read(self, block: Block, day: dt.date) -> Iterator[Statement]:
        text, headings = block
        if is_tangled(text):
            log.warning("Left out wikitext that is nested too deeply to read. It starts with %r.", text[:60])
            return
        if A_TABLE.search(text):
            for grid in grids(text):
                yield from table_statements(grid, headings, day, text)
        place = charts.chart_place(text, headings)
        if charts.DATA_LINE.search(text):
            yield from charts.data_statements(text, place, day)
            return
        calendar = Calendar.around(day, headings, text)
        for template in wtp.parse(NOTES.sub("", text)).templates if WITH_FIGURES.search(text) else ():
            name = name_of(template)
            if OUTBREAK.match(name):
                yield from infobox_statements(template, self.reader, calendar)
            elif name == "medical-cases-chart/row":
                yield from charts.row_statements(template, place, day)
            elif name.startswith("graph:"):
                yield from charts.graph_statements(template, place, calendar)
        yield from self.prose.statements(paragraph_of(block), headings, calendar)

    def training_sentences(self, revisions: Iterable[Revision]) -> list[str]:
        """The paper's training set: the sentences with a number that edits added, without near-copies."""
        seen, added = set[Block](), dict[str, str]()
        for revision in revisions:
            new = [block for block in blocks_of(revision) if block not in seen]
            seen.update(new)
            for sentence in (each for block in new for each in sentences_of(paragraph_of(block))):
                added.setdefault(re.sub(r"\d[\d,.]*", "0", sentence), sentence)
        groups = copy_groups(added)
        firsts = [sentence for at, sentence in enumerate(added.values()) if groups[at] == at]
        return [
            s for s in firsts if any(part.find(Number) for part in self.reader.sentences(s, None, UNDATED))
        ]


def blocks_of(revision: Revision) -> Counter[Block]:
    if len(revision.text or "") > MOST_CHARACTERS:
        raise TocsinError(f"A revision is over the limit of {MOST_CHARACTERS:,} characters.")
    return Counter(blocks(revision.text or ""))


def paragraph_of(block: Block) -> str:
    lines = [] if A_TABLE.search(block.text) else plain(block.text).split("\n")
    kept = [line for line in lines if len(line) <= LONGEST_PARAGRAPH]
    if len(kept) < len(lines):
        log.warning("Left out a paragraph of over %d characters.", LONGEST_PARAGRAPH)
    return "\n".join(kept)


def unless_dated(statement: Statement) -> Statement:
    """Nobody can tell when an undated sentence was written, if it was already there at the start."""
    is_undated = statement.series.origin == "prose" and not statement.written_day
    return replace(statement, is_undated=True) if is_undated else statement
