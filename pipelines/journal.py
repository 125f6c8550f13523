"""The archive's copy of `loads` and `quarantine`, from which the warehouse can be rebuilt.

An entry is written after its load is committed. The load is marked once it is, so whatever a killed
task left unwritten is written by the next.
"""

import datetime as dt
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.warehouse.database import in_batches
from pipelines.warehouse.loads import last_load_id
from pipelines.warehouse.schema import loads, quarantine

FORMAT = 1
AT_ONCE = 100
CELL = [column for column in quarantine.c if column.name != "id"]
Row = dict[str, Any]


class BehindArchive(TocsinError):
    """The warehouse is new, or was restored from a dump."""

    def __init__(self) -> None:
        super().__init__(
            "The archive has loads or retractions that the warehouse lacks. Restore a backup, or run "
            "`tocsin rebuild` to bring them back, or give this warehouse an archive of its own."
        )


def entry_path(home: Home, load_id: int | str) -> str:
    return f"{home.archive.root}/journal/{load_id}.json"


def tally_path(home: Home) -> str:
    """The file holds the number of retractions, which leave no new entry to be noticed by."""
    return f"{home.archive.root}/journal/retractions"


def count_retractions(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(loads.c.status == "retracted")) or 0


def write_tally(home: Home, connection: sa.Connection) -> None:
    home.archive.write(tally_path(home), str(count_retractions(connection)).encode())


def require_up_to_date(home: Home, connection: sa.Connection) -> None:
    has_later_load = home.archive.size(entry_path(home, last_load_id(connection) + 1)) is not None
    tally = home.archive.read(tally_path(home)) or b"0"
    if has_later_load or not tally.isdigit() or int(tally) > count_retractions(connection):
        raise BehindArchive


@contextmanager
def changing_loads(home: Home) -> Iterator[sa.Connection]:
    """A transaction that adds or changes loads."""
    with home.warehouse.writing() as connection:
        require_up_to_date(home, connection)
        yield connection
    catch_up(home)


def catch_up(home: Home) -> None:
    with home.warehouse.reading() as connection:
        unwritten = connection.scalars(sa.select(loads.c.id).filter_by(in_journal=False)).all()
    for ids in in_batches(unwritten, AT_ONCE):
        with home.warehouse.writing() as connection:
            require_up_to_date(home, connection)
            for load in connection.execute(sa.select(loads).where(loads.c.id.in_(ids))).all():
                write_entry(home, connection, load)
            write_tally(home, connection)
            connection.execute(loads.update().where(loads.c.id.in_(ids)).values(in_journal=True))


def reconcile(home: Home) -> None:
    """Bring the journal up to date, and raise if it is the warehouse that is not."""
    with changing_loads(home):
        pass


def quarantined(connection: sa.Connection, load_id: int) -> list[Row]:
    cells = connection.execute(sa.select(*CELL).filter_by(load_id=load_id).order_by(quarantine.c.id))
    return [cell._asdict() for cell in cells]


def write_entry(home: Home, connection: sa.Connection, load: sa.Row) -> None:
    entry = {"format": FORMAT, "load": load._asdict(), "quarantine": quarantined(connection, load.id)}
    home.archive.write(entry_path(home, load.id), json.dumps(entry, default=str).encode())


def read_entries(home: Home) -> Iterator[tuple[Row, list[Row]]]:
    """Yield each load's row, with its rows of `quarantine`, oldest first."""
    with home.archive.reaching():
        paths = sorted(home.archive.files.glob(entry_path(home, "*")), key=lambda path: (len(path), path))
    for path in paths:
        try:
            entry = json.loads(home.archive.read(path) or b"")
        except ValueError:
            raise TocsinError(
                f"{path} is damaged. Copy it back from a backup. Removed, its load may be lost."
            ) from None
        if entry["format"] > FORMAT:
            raise TocsinError("This archive was written by a newer Tocsin. Upgrade Tocsin to read it.")
        yield {name: typed(name, value) for name, value in entry["load"].items()}, entry["quarantine"]


def typed(name: str, value: Any) -> Any:
    kind = loads.c[name].type.python_type if isinstance(value, str) else None
    return kind.fromisoformat(value) if kind in (dt.date, dt.datetime) else value
