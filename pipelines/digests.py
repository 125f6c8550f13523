"""Fingerprints that tell whether anything behind a result has changed."""

import hashlib
from functools import cache
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

ROOT = Path(__file__).parents[1]


def digest_of(*parts: pd.DataFrame | BaseModel | bytes | str) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(as_bytes(part)).digest())
    return digest.hexdigest()[:20]


def as_bytes(part: pd.DataFrame | BaseModel | bytes | str) -> bytes:
    if isinstance(part, pd.DataFrame):
        return pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes()
    if isinstance(part, BaseModel):
        return part.model_dump_json().encode()
    return part.encode() if isinstance(part, str) else part


def folder_digest(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return digest_of(*(digest_of(path.relative_to(folder).as_posix(), path.read_bytes()) for path in files))


@cache
def code_version(*folders: str) -> str:
    """A release number would miss the edits of someone who runs from a checkout."""
    paths = (path for folder in folders for path in sorted((ROOT / folder).rglob("*")))
    return digest_of(*(path.read_bytes() for path in paths if path.suffix in (".py", ".toml")))
