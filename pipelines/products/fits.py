"""Fits kept on disk, so that a week's run does not redo those of earlier weeks."""

import uuid
from collections import UserDict

from pipelines.digests import code_version, digest_of
from pipelines.home import Home


class StoredFits(UserDict):
    """A fit is read from disk when first asked for, so `data` holds exactly those that were used."""

    def __init__(self, home: Home) -> None:
        super().__init__()
        self.folder = home.path / "cache" / code_version("models")
        self.folder.mkdir(parents=True, exist_ok=True)

    def __contains__(self, key: object) -> bool:
        return key in self.data or (self.folder / digest_of(str(key))).exists()

    def __missing__(self, key: str) -> bytes:
        if key not in self:
            raise KeyError(key)
        self.data[key] = (self.folder / digest_of(key)).read_bytes()
        return self.data[key]

    def __setitem__(self, key: str, fit: bytes) -> None:
        self.data[key] = fit
        partial = self.folder / f"{uuid.uuid4().hex}.partial"
        partial.write_bytes(fit)
        partial.replace(self.folder / digest_of(key))
