"""Files that a user names."""

from pathlib import Path

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.tables.formats import MAX_BYTES


def read_file(path: Path) -> RawFile:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TocsinError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
        return RawFile(path.name, path.read_bytes())
    except OSError as error:
        raise TocsinError(f"Cannot read {path}: {error.strerror}.") from error
