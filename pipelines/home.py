"""The one folder that holds an installation's settings and state."""

import os
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from models.errors import TocsinError
from pipelines.settings import read_settings
from pipelines.sources import SOURCES

if TYPE_CHECKING:
    from pipelines.archive import Archive
    from pipelines.warehouse.database import Warehouse

SETTINGS_FILE = "tocsin.toml"


def locate(path: Path | None) -> Path:
    return (path or Path(os.environ.get("TOCSIN_HOME") or "~/tocsin")).expanduser().resolve()


def make_folder(path: Path | None) -> Path:
    """Return the folder for a new home."""
    path = locate(path)
    if set("%?#") & set(str(path)):
        raise TocsinError(f"{path}: a home's path goes into database URLs, so it cannot hold %, ? or #.")
    if (path / SETTINGS_FILE).exists():
        raise TocsinError(f"{path} is already a home. Edit its {SETTINGS_FILE}, or name another folder.")
    if path.exists() and any(path.iterdir()):
        raise TocsinError(f"{path} is not empty. A home needs a private folder of its own.")
    path.mkdir(parents=True, exist_ok=True)
    path.chmod(0o700)
    (path / "logs").mkdir()
    return path


class Home:
    def __init__(self, path: Path | None = None) -> None:
        self.path = locate(path)
        self.settings_file = self.path / SETTINGS_FILE
        if not self.settings_file.exists():
            raise TocsinError(
                f"{self.path} is not a Tocsin home. Run `tocsin init`, or name one with --home."
            )
        self.settings = read_settings(self.settings_file)
        self.data_docs = self.path / "data_docs"
        self.logs = self.path / "logs"
        self.mlflow_url = self.settings.storage.mlflow or f"sqlite:///{self.path / 'mlflow.db'}"
        self.has_remote_mlflow = self.mlflow_url.startswith("http")
        # An upgrade may have added a source. A home that cannot be written to can still be read.
        for source in SOURCES:
            with suppress(OSError):
                self.inbox(source).mkdir(parents=True, exist_ok=True)

    @classmethod
    def create(cls, path: Path | None, settings_text: str) -> Home:
        path = make_folder(path)
        (path / SETTINGS_FILE).write_text(settings_text, encoding="utf-8")
        return cls(path)

    def inbox(self, source: str) -> Path:
        return self.path / "inbox" / source

    def named(self, path: Path) -> Path:
        """A relative path in the settings starts in the home."""
        return self.path / path.expanduser()

    def label(self, text: str) -> str:
        """Whatever a home of simulated data shows has to say so."""
        return f"{text} (simulated)" if self.settings.simulated else text

    def lock(self, name: str) -> AbstractContextManager[Any]:
        """Held against every process that uses the warehouse, which on PostgreSQL may have another home."""
        if self.warehouse.is_sqlite:
            return FileLock(self.path / f"{name}.lock")
        return self.warehouse.server_lock(name)

    @cached_property
    def archive(self) -> Archive:
        from pipelines.archive import Archive

        return Archive(self.settings.storage.archive or str(self.path / "archive"))

    @cached_property
    def warehouse(self) -> Warehouse:
        from pipelines.warehouse.database import Warehouse

        return Warehouse(self.settings.storage.warehouse or f"sqlite:///{self.path / 'warehouse.db'}")
