"""From bytes to grids of text, whatever the format. The content decides, never the file's extension."""

import zipfile
import zlib

import pyarrow as pa
from python_calamine import CalamineError

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.limits import OLD_OFFICE, ZIP, unpacked
from pipelines.sources.tables.delimited import read_delimited
from pipelines.sources.tables.grid import Grid
from pipelines.sources.tables.parquet import read_parquet
from pipelines.sources.tables.workbooks import read_workbook

# zipfile raises RuntimeError for a password or an unknown method, and ValueError for a bad name or offset.
_DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError),
    *(zlib.error, zipfile.BadZipFile, pa.ArrowException, CalamineError),
)


def read_grids(file: RawFile) -> list[Grid]:
    """Return the file's grid, or one for each sheet of a workbook."""
    file = RawFile(file.name, unpacked(file))
    try:
        if file.body.startswith(b"PAR1"):
            return [read_parquet(file)]
        if file.body.startswith((ZIP, OLD_OFFICE)):
            return read_workbook(file)
    except _DAMAGE as error:
        cause = " ".join(str(error).split())
        raise TocsinError(
            f"{file.name} is damaged or cut short, or is not CSV, Excel or Parquet: {cause}"
        ) from error
    return [read_delimited(file)]
