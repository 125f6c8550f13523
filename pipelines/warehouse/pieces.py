"""Long texts that differ little from each other, kept as pieces that they share.

Where a text is cut depends only on the line before the cut, so an edit changes only the pieces that it
touches, and no text depends on another. The list of a text's pieces is itself kept in pieces.
"""

import hashlib
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence

import sqlalchemy as sa

from pipelines.warehouse.database import in_batches
from pipelines.warehouse.schema import text_pieces

TEXT_PIECE_BYTES = 1000
LIST_PIECE_BYTES = 250

Pieces = dict[str, bytes]
"""Compressed, by digest."""


def cut(text: str, pieces: Pieces) -> tuple[str, ...]:
    """Add to `pieces` what they lack of the text, and return the digests that `Texts.read` takes."""
    digests = _add(text.encode(errors="replace"), TEXT_PIECE_BYTES, pieces)
    return tuple(_add("\n".join(digests).encode(), LIST_PIECE_BYTES, pieces))


def _add(whole: bytes, usual_size: int, pieces: Pieces) -> Iterator[str]:
    for piece in _split(whole, usual_size):
        digest = hashlib.sha256(piece).hexdigest()[:20]
        if digest not in pieces:
            pieces[digest] = zlib.compress(piece)
        yield digest


def _split(whole: bytes, usual_size: int) -> Iterator[bytes]:
    start = end = 0
    for line in whole.splitlines(keepends=True):
        end += len(line)
        if zlib.crc32(line) % usual_size < len(line) or end == len(whole):
            yield whole[start:end]
            start = end


class Texts:
    """Puts texts together again. It holds on to the last one's pieces, most of which the next will share."""

    def __init__(self, fetch: Callable[[set[str]], Mapping[str, bytes]]) -> None:
        self.fetch, self.lists, self.parts = fetch, dict[str, bytes](), dict[str, bytes]()

    def read(self, digests: Sequence[str]) -> str:
        listed = self._joined(digests, self.lists).decode().split()
        return self._joined(listed, self.parts).decode()

    def _joined(self, digests: Sequence[str], held: dict[str, bytes]) -> bytes:
        for unused in held.keys() - set(digests):
            del held[unused]
        if missing := set(digests) - held.keys():
            fetched = self.fetch(missing)
            held.update({digest: zlib.decompress(fetched[digest]) for digest in missing})
        return b"".join(held[digest] for digest in digests)


def add_pieces(connection: sa.Connection, pieces: Pieces) -> None:
    for digests in in_batches(pieces):
        stored = sa.select(text_pieces.c.digest).where(text_pieces.c.digest.in_(digests))
        if new := set(digests) - set(connection.scalars(stored)):
            connection.execute(text_pieces.insert(), [{"digest": d, "piece": pieces[d]} for d in new])


def stored_texts(connection: sa.Connection) -> Texts:
    def fetch(digests: set[str]) -> Pieces:
        queries = (sa.select(text_pieces).where(text_pieces.c.digest.in_(d)) for d in in_batches(digests))
        return {row.digest: row.piece for query in queries for row in connection.execute(query)}

    return Texts(fetch)
