"""Excel and OpenDocument workbooks."""

import datetime as dt
import io
import re
import zipfile

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.limits import ZIP, check_bytes
from pipelines.sources.tables.grid import MAX_CELLS, Grid, check_cells, check_shape

_SHARED_TEXTS = "xl/sharedStrings.xml"
_SHARED_CELL = re.compile(rb't="s"[^<>]{0,100}>\s*<(?:\w+:)?v>(\d{1,9})')


def read_workbook(file: RawFile) -> list[Grid]:
    if file.body.startswith(ZIP):
        _check_archive(file.name, zipfile.ZipFile(io.BytesIO(file.body)))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.body))
    sheets, cells = [], 0
    for title in workbook.sheet_names:
        sheet = _sheet(file.name, workbook, title)
        cells += sheet.total_height * sheet.total_width
        check_shape(file.name, sheet.total_height, sheet.total_width)
        check_cells(file.name, cells)
        sheets.append(sheet)
    return [Grid(_as_text(sheet.to_python(skip_empty_area=False)), sheet=sheet.name) for sheet in sheets]


def _sheet(name: str, workbook: CalamineWorkbook, title: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(title, load_merged_cells=False)
    except CalamineError as error:
        if "Cell limit" not in str(error):
            raise
        raise TocsinError(
            f"{name}, sheet '{title}', spans more than {MAX_CELLS:,} cells. "
            "Delete any stray cells far from the table, or split it."
        ) from error


def _check_archive(name: str, archive: zipfile.ZipFile) -> None:
    parts = archive.namelist()
    if not any(part.lower().startswith(("xl/", "xl\\", "content.xml")) for part in parts):
        raise TocsinError(f"{name} is a zip archive, not a workbook. Unpack it, and give the tables in it.")
    check_bytes(name, sum(part.file_size for part in archive.infolist()))
    if _SHARED_TEXTS in parts:
        # Excel stores a text once, and the reader copies it into every cell that shows it.
        lengths = dict(enumerate(map(len, re.split(rb"</(?:\w+:)?si>", archive.read(_SHARED_TEXTS)))))
        sheets = (archive.read(part) for part in parts if part.startswith("xl/worksheets/"))
        cells = (cell for sheet in sheets for cell in _SHARED_CELL.finditer(sheet))
        check_bytes(name, sum(lengths.get(int(cell[1]), 0) for cell in cells))


def _as_text(rows: list[list]) -> pd.DataFrame:
    written = [[_written(cell) for cell in row] for row in rows]
    return pd.DataFrame(written, index=range(1, len(rows) + 1), dtype="str")


def _written(cell: object) -> str:
    if isinstance(cell, dt.date):
        return cell.isoformat()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
