"""Files that a user names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.limits import MAX_BYTES


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise TocsinError(f"Cannot read {path}: {error.strerror}.") from error


def read_file(path: Path) -> RawFile:
    with opened(path) as stream:
        if path.stat().st_size > MAX_BYTES:
            raise TocsinError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
        return RawFile(path.name, stream.read())
