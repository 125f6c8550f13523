"""Every reply and imported file, unchanged, under its SHA-256; and the journal that says what each was."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import fsspec

from models.errors import TocsinError
from pipelines.outcomes import Outage


class Archive:
    def __init__(self, url: str) -> None:
        try:
            # Other machines write to it too.
            self.files, self.root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ValueError, ImportError) as error:
            raise TocsinError(f"storage.archive is not a usable location: {error}") from error

    def path(self, sha256: str) -> str:
        return f"{self.root}/{sha256[:2]}/{sha256}"

    def put(self, body: bytes) -> str:
        sha256 = hashlib.sha256(body).hexdigest()
        # A power cut can leave a file with its name and without its contents.
        if self.size(self.path(sha256)) != len(body):
            self.write(self.path(sha256), body)
        return sha256

    def get(self, sha256: str) -> bytes:
        body = self.read(self.path(sha256))
        if body is not None and hashlib.sha256(body).hexdigest() == sha256:
            return body
        raise TocsinError(f"The archive's file {sha256} is missing or damaged. Copy it back from a backup.")

    def read(self, path: str) -> bytes | None:
        with self.reaching(), suppress(FileNotFoundError):
            return self.files.cat_file(path)
        return None

    def size(self, path: str) -> int | None:
        with self.reaching(), suppress(FileNotFoundError):
            return self.files.size(path)
        return None

    def write(self, path: str, body: bytes) -> None:
        """A killed writer must not leave half a file under the name of the whole."""
        partial = f"{path}.{uuid.uuid4().hex}.partial"
        with self.reaching():
            self.files.makedirs(path.rpartition("/")[0], exist_ok=True)
            try:
                self.files.pipe_file(partial, body)
            except OSError:
                with suppress(OSError):  # On a full disk it holds the last free space.
                    self.files.rm_file(partial)
                raise
            self.files.mv(partial, path)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each store's driver has errors of its own.
            raise Outage(f"Cannot use the archive: {error}") from error
