"""Finding the table in a grid: under its titles, above its footnotes."""

import re
from collections.abc import Collection

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.tables.cells import looks_like_date, looks_like_value
from pipelines.sources.tables.formats import read_grids
from pipelines.sources.tables.grid import Grid
from pipelines.sources.tables.table import Table, header_key, tidy_name

MAX_TITLE_ROWS = 50
_NOTE = re.compile(
    r"(grand )?totals?:?$|sum$|(sources?|notes?)\s*(:|$)|[*#^†©`]+(\s|$)|[合总總][计計]$|합계$", re.I
)


def read_table(file: RawFile, known: Collection[str] = (), *, may_be_empty: bool = False) -> Table:
    """Read the file's table. `known` holds header names to expect, which tell the header from a title."""
    keys = {header_key(name) for name in known}
    tables, errors = {}, []
    for grid in read_grids(file):
        try:
            tables[grid.sheet] = _find_table(file.name, grid, keys, may_be_empty)
        except TocsinError as error:
            errors.append(error)
    if not tables:
        raise errors[0] if errors else TocsinError(f"{file.name} is empty.")
    likely = {sheet: table for sheet, table in tables.items() if keys & set(map(header_key, table.columns))}
    tables = likely or tables
    if len(tables) > 1:
        raise TocsinError(f"{file.name} has tables on several sheets ({', '.join(tables)}). Keep only one.")
    return next(iter(tables.values()))


def _find_table(name: str, grid: Grid, keys: set[str], may_be_empty: bool) -> Table:
    cells = pd.DataFrame({key: column.fillna("").str.strip() for key, column in grid.cells.items()})
    filled = cells != ""
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if cells.empty:
        raise TocsinError(f"{name} is empty.")
    top = cells.head(MAX_TITLE_ROWS + 1).to_numpy().tolist()
    position = _header_position(name, top, keys)
    header, body = top[position], cells.iloc[position + 1 :]
    if "\ufffd" in "".join(header):
        raise TocsinError(f"{name}, line {cells.index[position]}: the header is not UTF-8. Save it as UTF-8.")
    width = max(index for index, cell in enumerate(header) if cell) + 1
    end = len(body)
    while end and _is_footnote(body.iloc[end - 1].tolist(), width):
        end -= 1
    if not end and (len(body) or not may_be_empty):
        raise TocsinError(f"{name} has a header but no rows of data.")
    body = body.iloc[:end]
    names = [tidy_name(cell) or f"column {index + 1}" for index, cell in enumerate(header)]
    return Table(
        name=name,
        cells=_without_copies(name, body.set_axis(names, axis=1)),
        title=" ".join(cell for row in top[:position] for cell in row if cell),
        separator=grid.separator,
        unnamed=frozenset(made for made, cell in zip(names, header, strict=True) if not cell),
        overflowing=body.index[(body.iloc[:, width:] != "").any(axis=1)],
    )


def _header_position(name: str, rows: list[list[str]], keys: set[str]) -> int:
    def merit(position: int) -> tuple[int, bool, int, bool]:
        cells = [cell for cell in rows[position] if cell]
        below = rows[position + 1] if position + 1 < len(rows) else []
        expected = sum(header_key(cell) in keys for cell in cells)
        return expected, not any(map(looks_like_value, cells)), len(cells), any(map(looks_like_value, below))

    dated = [any(map(looks_like_date, row)) for row in rows]
    candidates = [position for position in range(len(rows)) if not dated[position]]
    if candidates:
        best = max(candidates, key=merit)
        expected, only_words, *_ = merit(best)
        if expected or (only_words and not any(looks_like_date(row[0]) for row in rows[:best])):
            return best
    raise TocsinError(f"{name} has no header in its first {MAX_TITLE_ROWS} rows. Add a row of column names.")


def _is_footnote(row: list[str], width: int) -> bool:
    cells = [cell for cell in row if cell]
    if any(map(looks_like_date, cells[:1])) or (len(cells) > 2 and any(map(looks_like_date, cells))):
        return False
    # Commas split a sentence into cells, none of them a number.
    sentence = not any(map(looks_like_value, cells)) and len(cells[0].split()) > (1 if len(cells) == 1 else 3)
    unspaced_sentence = len(cells) == 1 and not cells[0].isascii() and len(cells[0]) > 12
    return bool(_NOTE.match(cells[0])) or (width > 1 and (sentence or unspaced_sentence))


def _without_copies(name: str, cells: pd.DataFrame) -> pd.DataFrame:
    repeated = cells.columns.duplicated()
    for column in cells.columns[repeated]:
        copies = cells[column]
        if copies.ne(copies.iloc[:, 0], axis=0).any(axis=None):
            raise TocsinError(f"{name} has several columns named '{column}'. Rename or remove one.")
    return cells.loc[:, ~repeated]
