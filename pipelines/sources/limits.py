"""The limits that files of every format share. docs/files.md lists them with those of each format."""

import gzip
import io
import zlib

from models.errors import TocsinError
from pipelines.sources.base import RawFile

MAX_BYTES = 500_000_000
MAX_RECORDS = 1_000_000
GZIP, ZIP, OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def check_size(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise TocsinError(f"{name} holds more than {limit:,} {unit}. Split it into smaller files.")


def check_bytes(name: str, size: int) -> None:
    check_size(name, size, MAX_BYTES, "bytes")


def check_records(name: str, count: int, unit: str) -> None:
    check_size(name, count, MAX_RECORDS, unit)


def unpacked(file: RawFile) -> bytes:
    """Return the file's content. Unpacking stops at the limit."""
    body = file.body
    if body.startswith(GZIP):
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise TocsinError(f"{file.name} is a damaged gzip file: {error}") from error
    check_bytes(file.name, len(body))
    return body
