"""Text with commas, semicolons, tabs or bars between its cells."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.json_text import explanation, is_json, refuse_markup
from pipelines.sources.limits import check_size
from pipelines.sources.tables.cells import looks_like_value
from pipelines.sources.tables.endings import ROWS_COMPARED, check_open_ending
from pipelines.sources.tables.grid import MAX_CELLS, MAX_COLUMNS, MAX_LINES, Grid, check_cells, check_shape

SEPARATORS = ",;\t|"
ROWS_AT_ONCE = 20_000


def read_delimited(file: RawFile) -> Grid:
    name, body = file.name, file.body
    _refuse_other_formats(file)
    lines, sample = body.count(b"\n"), _text(body[:200_004])[:50_000]
    check_size(name, max(lines, body.count(b"\r")), MAX_LINES, "lines")
    separator = max(SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    check_cells(name, body.count(separator.encode()))
    if lines > ROWS_AT_ONCE and (cells := _rectangle(body, separator, lines)) is not None:
        return Grid(cells, separator)
    records = _records(file, separator)
    parts, rows, columns = [pd.DataFrame()], 0, 0
    while part := dict(islice(records, ROWS_AT_ONCE)):
        rows, columns = rows + len(part), max(columns, *map(len, part.values()))
        check_shape(name, rows, columns)
        by_column = dict(enumerate(zip_longest(*part.values(), fillvalue="")))
        parts.append(pd.DataFrame(by_column, index=list(part), dtype="str"))
    return Grid(pd.concat(parts), separator)


def _refuse_other_formats(file: RawFile) -> None:
    refuse_markup(file)
    if is_json(file):
        raise TocsinError(f"{file.name} is JSON, not a table{explanation(file.body)}.")
    if file.body.startswith(b"%PDF-"):
        raise TocsinError(f"{file.name} is a PDF, not a table. Copy its table into a spreadsheet.")
    if file.body[:400].count(0) > len(file.body[:400]) / 4:
        raise TocsinError(f"{file.name} is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8').")


def _text(body: bytes) -> str:
    # A damaged title must not cost the data under it. Table refuses U+FFFD wherever a name is read.
    return body.decode("utf-8-sig", errors="replace")


def _rectangle(body: bytes, separator: str, lines: int) -> pd.DataFrame | None:
    """Split a file with a whole row on each line ten times as fast. None if `_records` might differ."""
    width = body.count(separator.encode(), 0, body.index(b"\n")) + 1
    is_too_large = width > MAX_COLUMNS or width * (lines + 1) > MAX_CELLS
    has_odd_breaks = not body.endswith(b"\n") or (b"\r" in body and body.count(b"\r") != body.count(b"\r\n"))
    if is_too_large or has_odd_breaks or b"\0" in body or (b'"' in body and b' "' in body):
        return None
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=names, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    # A quote left open on the last line swallows the line break, which Arrow allows.
    if len(table) != lines or "\n" in table[-1][-1].as_py():
        return None
    return table.to_pandas().set_axis(range(width), axis=1).set_axis(range(1, lines + 1))


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """The right separator frees the most dates and numbers, which counting separators would not show."""
    rows = csv.reader(sample.splitlines()[:100], delimiter=separator, skipinitialspace=True)
    split = [row for row in rows if len(row) > 1]
    return sum(looks_like_value(cell.strip()) for row in split for cell in row), len(split)


def _records(file: RawFile, separator: str) -> Iterator[tuple[int, list[str]]]:
    text = io.TextIOWrapper(io.BytesIO(file.body), "utf-8-sig", errors="replace", newline="")
    # The added blank line comes back as a row of its own, unless an open quote swallows it.
    reader = csv.reader(chain(text, ["\n"]), delimiter=separator, skipinitialspace=True)
    line, row = 1, []
    last_rows: deque[list[str]] = deque(maxlen=ROWS_COMPARED)
    try:
        start = 1
        for row in reader:
            line, start = start, reader.line_num + 1
            if row:
                last_rows.append(row)
                yield line, row
    except csv.Error as error:
        raise TocsinError(f"{file.name}, line {start}: {error}. Is a quote left open?") from error
    if row:
        raise TocsinError(f"{file.name}, line {line}: a quote is never closed.")
    if len(last_rows) > 1 and not file.body.endswith((b"\n", b"\r")):
        check_open_ending(file.name, list(last_rows))
