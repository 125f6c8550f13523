"""Every reply and imported file, unchanged, under its SHA-256."""

import hashlib
import uuid

import fsspec

from models.errors import TocsinError


class Archive:
    def __init__(self, url: str) -> None:
        try:
            self.files, self.root = fsspec.url_to_fs(url)
        except (ValueError, ImportError) as error:
            raise TocsinError(f"storage.archive is not a usable location: {error}") from error

    def path(self, sha256: str) -> str:
        return f"{self.root}/{sha256[:2]}/{sha256}"

    def put(self, body: bytes) -> str:
        sha256 = hashlib.sha256(body).hexdigest()
        path = self.path(sha256)
        if not self.files.exists(path):
            self.files.makedirs(path.rpartition("/")[0], exist_ok=True)
            # A killed writer must not leave half a file under the name of the whole.
            partial = f"{path}.{uuid.uuid4().hex}.partial"
            self.files.pipe_file(partial, body)
            self.files.mv(partial, path)
        return sha256

    def get(self, sha256: str) -> bytes:
        return self.files.cat_file(self.path(sha256))
