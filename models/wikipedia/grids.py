"""A table's cells, each under its own column, with spans filled in."""

import logging
import re
from functools import lru_cache
from typing import NamedTuple

import wikitextparser as wtp

from models.wikipedia.markup import NOTES, plain

log = logging.getLogger(__name__)

ROW_BREAK = re.compile(r"\n[ \t]*\|-.*")
CELL_BREAK = re.compile(r"\|\||!!|\n[ \t]*[|!]")
CAPTION = re.compile(r"\n[ \t]*\|\+.*")
MOST_COLUMNS, MOST_ROWS = 500, 5000


class Cell(NamedTuple):
    text: str = ""
    is_link: bool = False
    rows: int = 1
    columns: int = 1


class Grid(NamedTuple):
    caption: str
    rows: list[list[Cell]]


def grids(wikitext: str) -> list[Grid]:
    """Tables that only lay out other tables are left out."""
    if wikitext.count("{|") == 1:
        return [grid(wikitext[wikitext.index("{|") :])]
    # The parser finds a table only at the start of a line, and editors put <onlyinclude> before it.
    tables = wtp.parse(re.sub(r"(?<=>)\{\|", "\n{|", wikitext)).get_tables(recursive=True)
    return [grid(table.string) for table in tables if table.string.count("{|") == 1]


def grid(table: str) -> Grid:
    """Rows are parsed one by one, since an edit leaves most of them as they were."""
    body = "\n" + table.partition("\n")[2]
    body = body[: body.rindex("\n|}")] if "\n|}" in body else body
    caption = CAPTION.search(body)
    written = ROW_BREAK.split(CAPTION.sub("", body))
    if len(written) > MOST_ROWS:
        log.warning("Only the first %d rows of a table were read.", MOST_ROWS)
    rows = [cells for row in written[:MOST_ROWS] if (cells := row_cells(row))]
    return Grid(row_cells("\n|" + caption[0].lstrip()[2:])[0].text if caption else "", spread(rows))


@lru_cache(maxsize=2**14)
def row_cells(row: str) -> tuple[Cell, ...]:
    # The parser slows with the square of a row's length. A template's arguments may look like cells too.
    if len(CELL_BREAK.findall(row)) > 2 * MOST_COLUMNS:
        log.warning("Left out a table's row of over %d cells.", 2 * MOST_COLUMNS)
        return (Cell(),)
    parsed = wtp.Table("{|\n|-" + NOTES.sub("", row) + "\n|}").cells(span=False)
    return tuple(
        Cell(
            plain(cell.value),
            "[[" in cell.value or "{{flag" in cell.value.lower(),
            span(cell.attrs, "rowspan"),
            span(cell.attrs, "colspan"),
        )
        for cells in parsed
        for cell in cells
    )


def span(attributes: dict[str, str], name: str) -> int:
    given = next((value for key, value in attributes.items() if key.lower() == name), "")
    digits = re.search(r"[1-9]\d{0,3}", given)
    return int(digits[0]) if digits else 1


def spread(rows: list[tuple[Cell, ...]]) -> list[list[Cell]]:
    filled: list[list[Cell]] = []
    hanging: dict[int, tuple[int, Cell]] = {}
    for number, row in enumerate(rows):
        placed = {column: cell for column, (last, cell) in hanging.items() if last >= number}
        column = 0
        for cell in row:
            while column in placed:
                column += 1
            for covered in range(column, min(column + cell.columns, MOST_COLUMNS)):
                placed[covered] = cell
                if cell.rows > 1:
                    hanging[covered] = number + cell.rows - 1, cell
            column += cell.columns
        filled.append([placed.get(column, Cell()) for column in range(max(placed) + 1)])
    width = max(map(len, filled), default=0)
    return [row + [Cell()] * (width - len(row)) for row in filled]
