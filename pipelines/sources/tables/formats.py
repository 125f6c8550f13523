"""From bytes to grids of text, whatever the format. The content decides, never the file's extension."""

import csv
import datetime as dt
import gzip
import io
import json
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv as arrow_csv
from python_calamine import CalamineError, CalamineWorkbook

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.http import stated_error
from pipelines.sources.tables.cells import looks_like_value

MAX_BYTES = 500_000_000
MAX_CELLS = 60_000_000
MAX_COLUMNS = 5_000
SEPARATORS = ",;\t|"
ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Grid:
    """The text of each cell, indexed by line. `separator` is empty where the format has real numbers."""

    cells: pd.DataFrame
    separator: str = ""
    sheet: str = ""


def read_grids(file: RawFile) -> list[Grid]:
    """Return the file's grid, or one for each sheet of a workbook."""
    try:
        body = unpacked(file)
        if body.startswith(b"PAR1"):
            return [_parquet(file.name, body)]
        if body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook(file.name, body)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException, CalamineError) as error:
        cause = " ".join(str(error).split())
        raise TocsinError(f"{file.name} is damaged, or is not CSV, Excel or Parquet: {cause}") from error
    return [_delimited(file.name, body)]


def is_json(file: RawFile) -> bool:
    return file.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b")]}'"))


def read_json(file: RawFile, key: str) -> dict[str, Any]:
    """Return a JSON object that has `key`, or say what came in its place."""
    _check_size(file.name, len(file.body), MAX_BYTES, "bytes")
    _refuse_markup(file.name, file.body)
    try:
        # Google puts a line of junk before its JSON.
        reply = json.loads(file.body.partition(b"\n")[2] if file.body.startswith(b")]}'") else file.body)
    except (ValueError, RecursionError) as error:
        ending = _text(file.body[-80:])
        raise TocsinError(f"{file.name} is not whole JSON ({error}). It ends with {ending!r}.") from error
    if not isinstance(reply, dict) or key not in reply:
        raise TocsinError(f"{file.name} has no '{key}'{_explanation(file.body)}.")
    return reply


def _text(body: bytes) -> str:
    # A damaged title must not cost the data under it. Table refuses U+FFFD wherever a name is read.
    return body.decode("utf-8-sig", errors="replace")


def _explanation(body: bytes) -> str:
    reason = stated_error(body)
    return f"; it says: {reason.rstrip('.')}" if reason else ""


def _check_size(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise TocsinError(f"{name} holds more than {limit:,} {unit}. Split it into smaller files.")


def _check_shape(name: str, rows: int, columns: int) -> None:
    _check_size(name, columns, MAX_COLUMNS, "columns")
    _check_size(name, rows * columns, MAX_CELLS, "cells")


def unpacked(file: RawFile) -> bytes:
    body = file.body
    if body.startswith(b"\x1f\x8b"):
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BYTES + 1)
    _check_size(file.name, len(body), MAX_BYTES, "bytes")
    return body


def _refuse_markup(name: str, body: bytes) -> None:
    start = " ".join(_text(body[:2000]).split())
    if start.startswith("<"):
        raise TocsinError(f"{name} is a web page (HTML or XML), not data. It starts with {start[:120]!r}.")


def _parquet(name: str, body: bytes) -> Grid:
    source = pq.ParquetFile(io.BytesIO(body))
    _check_shape(name, source.metadata.num_rows, source.metadata.num_columns)
    table = source.read()
    columns = {
        position: pa.chunked_array([[header], *column.cast(pa.string()).chunks], pa.string()).to_pandas()
        for position, (header, column) in enumerate(zip(table.column_names, table.columns, strict=True))
        if not pa.types.is_nested(column.type)
    }
    # The header is line 0, so that a row's line is its number.
    return Grid(pd.DataFrame(columns))


def _workbook(name: str, body: bytes) -> list[Grid]:
    if body.startswith(b"PK"):
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(body)).infolist())
        _check_size(name, size, MAX_BYTES, "bytes")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
    grids = []
    for title in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        _check_shape(name, sheet.total_height, sheet.total_width)
        rows = [[_typed_as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
        grids.append(Grid(pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype="str"), sheet=title))
    return grids


def _typed_as_text(cell: object) -> str:
    if isinstance(cell, dt.date):
        return cell.isoformat()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _delimited(name: str, body: bytes) -> Grid:
    _refuse_markup(name, body)
    if is_json(RawFile(name, body)):
        raise TocsinError(f"{name} is JSON, not a table{_explanation(body)}.")
    if body[:400].count(0) > len(body[:400]) / 4:
        raise TocsinError(f"{name} is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8').")
    lines, sample = body.count(b"\n"), _text(body[:200_004])[:50_000]
    _check_size(name, lines, MAX_CELLS // 2, "lines")
    separator = max(SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    if lines > ROWS_AT_ONCE and (cells := _rectangle(body, separator, lines)) is not None:
        return Grid(cells, separator)
    records = _records(name, _text(body), separator)
    parts, rows, columns = [pd.DataFrame()], 0, 0
    while part := dict(islice(records, ROWS_AT_ONCE)):
        rows, columns = rows + len(part), max(columns, *map(len, part.values()))
        _check_shape(name, rows, columns)
        by_column = dict(enumerate(zip_longest(*part.values(), fillvalue="")))
        parts.append(pd.DataFrame(by_column, index=list(part), dtype="str"))
    return Grid(pd.concat(parts), separator)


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


def _records(name: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # The added blank line comes back as a row of its own, unless an open quote swallows it.
    lines = chain(io.StringIO(text, newline=""), ["\n"])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line, row = 1, []
    last_rows: deque[list[str]] = deque(maxlen=2)
    try:
        start = 1
        for row in reader:
            line, start = start, reader.line_num + 1
            if row:
                last_rows.append(row)
                yield line, row
    except csv.Error as error:
        raise TocsinError(f"{name}, line {start}: {error}. Is a quote left open?") from error
    if row:
        raise TocsinError(f"{name}, line {line}: a quote is never closed.")
    if last_rows and not text.endswith(("\n", "\r")) and _is_cut_short(last_rows[-1], last_rows[0]):
        raise TocsinError(f"{name} stops in the middle of a row. If it is whole, end it with a line break.")


def _is_cut_short(row: list[str], previous: list[str]) -> bool:
    return 1 < len(row) < len(previous) and any(looks_like_value(cell.strip()) for cell in row)
