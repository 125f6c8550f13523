"""A home in one file, and back."""

import json
import os
import shutil
import sqlite3
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from models.errors import TocsinError
from pipelines import journal
from pipelines.home import SETTINGS_FILE, Home, make_folder
from pipelines.upkeep.rebuild import rebuild

FORMAT = 1
MANIFEST = "tocsin-backup.json"
# Each refers only to what is copied after it, so a run that goes on meanwhile leaves nothing dangling.
DATABASES = ("airflow/airflow.db", "warehouse.db", "mlflow.db", "mlflow_logins.db")
PASSING = ("*.lock", "*.partial", "*.pid", "*.db-wal", "*.db-shm", "*.db-journal")
LEFT_OUT = ("cache", "__pycache__", "airflow/logs/dag_processor", "airflow/logs/scheduler")
# MLflow stores the absolute address of each artifact.
MLFLOW_ADDRESSES = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


def stores_elsewhere(home: Home) -> list[str]:
    return [f"storage.{name}" for name, place in home.settings.storage if place]


def back_up(home: Home, out: Path) -> None:
    if out.resolve().is_relative_to(home.path):
        raise TocsinError("Keep a backup outside the home, or it is lost with it.")
    if out.exists():  # It may be the last copy of what the home has since lost.
        raise TocsinError(f"{out} exists. Name another file, say with today's date.")
    journal.reconcile(home)
    # The folder is private, since a backup holds the home's secrets.
    with tempfile.TemporaryDirectory(dir=out.parent, suffix=".partial") as scratch:
        whole = Path(scratch, "backup.zip")
        with zipfile.ZipFile(
            whole, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as zipped:
            zipped.writestr(MANIFEST, json.dumps({"format": FORMAT, "home": home.path.as_uri()}))
            # A file leaves the inbox only once it is in the archive, which is copied later.
            add_files(zipped, home, home.path / "inbox")
            for name in DATABASES:
                if (home.path / name).exists():
                    zipped.write(snapshot(home.path / name, Path(scratch)), name)
            add_files(zipped, home, home.path / "archive" / "journal")
            add_files(zipped, home, home.path)
        whole.chmod(0o600)
        whole.replace(out)


def snapshot(database: Path, scratch: Path) -> Path:
    copy = scratch / "snapshot.db"
    copy.unlink(missing_ok=True)
    with closing(sqlite3.connect(database, timeout=300)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    return copy


def add_files(zipped: zipfile.ZipFile, home: Home, top: Path) -> None:
    copied_earlier = {home.path / "inbox", home.path / "archive" / "journal"}
    for path in files_under(top, {*copied_earlier, *(home.path / name for name in (*DATABASES, *LEFT_OUT))}):
        try:
            zipped.write(path, path.relative_to(home.path))
        except FileNotFoundError:  # A run has just removed it.
            continue


def files_under(top: Path, skipped: set[Path]) -> Iterator[Path]:
    """A linked folder, such as an archive on another disk, is followed."""
    for folder, folders, files in os.walk(top, followlinks=True):
        folders[:] = [name for name in folders if Path(folder, name) not in skipped]
        for path in (Path(folder, name) for name in files):
            if path not in skipped and path.is_file() and not any(map(path.match, PASSING)):
                yield path


def restore(file: Path, path: Path | None) -> Path:
    """Make a new home, at any path."""
    if not zipfile.is_zipfile(file) or not zipfile.Path(file, MANIFEST).exists():
        raise TocsinError(f"{file} is missing, cut short, or not a Tocsin backup.")
    folder = make_folder(path)
    try:
        unpack(file, folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder


def take_in_later_loads(home: Home) -> None:
    """Those of a run that went on during the backup. Stores elsewhere may be in use, and are left alone."""
    if not stores_elsewhere(home):
        try:
            journal.reconcile(home)
        except journal.BehindArchive:
            rebuild(home)


def unpack(file: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(file) as zipped:
            manifest = json.loads(zipped.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise TocsinError("This backup was made by a newer Tocsin. Upgrade Tocsin to restore it.")
            for member in zipped.infolist():
                if member.filename not in (MANIFEST, SETTINGS_FILE):
                    changed = time.mktime((*member.date_time, 0, 0, -1))  # It orders the inbox's files.
                    os.utime(zipped.extract(member, folder), (changed, changed))
            relocate_artifacts(folder, manifest["home"])
            zipped.extract(SETTINGS_FILE, folder)  # Last, as it is what makes the folder a home.
    except (zipfile.BadZipFile, zlib.error) as error:
        raise TocsinError(f"{file} is damaged, so nothing was restored: {error}") from error


def relocate_artifacts(folder: Path, old_uri: str) -> None:
    if not (folder / "mlflow.db").exists():
        return
    prefixes = [f"{uri}/mlflow_artifacts" for uri in (old_uri, folder.as_uri())]
    with closing(sqlite3.connect(folder / "mlflow.db")) as database, database:
        for table, column in MLFLOW_ADDRESSES.items():
            database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", prefixes)
