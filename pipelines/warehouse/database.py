"""Connections to the warehouse, on SQLite or PostgreSQL."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

import pandas as pd
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from models.errors import TocsinError
from pipelines.outcomes import Outage

MIGRATIONS = Path(__file__).with_name("migrations")
WRITER_LOCK = 0x70C51
INSERT_BATCH = 50_000


class Warehouse:
    """Opening a warehouse brings its tables up to date."""

    def __init__(self, url: str) -> None:
        try:
            self.engine = sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
        except (sa.exc.ArgumentError, ImportError, ValueError) as error:
            raise TocsinError(f"storage.warehouse is not a usable database URL: {error}") from None
        if "@" in (self.engine.url.host or ""):  # The rest of a password, which errors would then show.
            raise TocsinError("storage.warehouse has an @ in its password. Write that as %40.")
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        if self.is_sqlite:
            sa.event.listen(self.engine, "connect", prepare_sqlite)
        self.migrate()

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.OperationalError as error:
            raise Outage(f"Cannot use the warehouse at {self.engine.url}: {error.orig}") from error

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Every query in the block sees the same state."""
        with self.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction, and one writer at a time, so that what the block reads stays true."""
        with self.connect() as connection, connection.begin():
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({WRITER_LOCK})"
            )
            yield connection

    @contextmanager
    def server_lock(self, name: str) -> Iterator[None]:
        """PostgreSQL holds it for as long as the connection lasts, so a lost worker keeps nobody waiting."""
        with self.connect() as connection:
            connection.execute(
                sa.select(sa.func.pg_advisory_lock(WRITER_LOCK, zlib.crc32(name.encode()) >> 1))
            )
            connection.commit()
            yield

    def migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        revisions = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        with self.reading() as connection:
            current = MigrationContext.configure(connection, opts=VERSION_TABLE).get_current_revision()
        if current == revisions[0]:
            return
        if current is not None and current not in revisions:
            raise TocsinError("This warehouse was written by a newer Tocsin. Upgrade Tocsin to open it.")
        with self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


# Airflow and MLflow use Alembic's default name, and may share the database.
VERSION_TABLE = {"version_table": "tocsin_version"}


def prepare_sqlite(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # `reading` and `writing` begin their own transactions.
    for pragma in ("busy_timeout=300000", "journal_mode=WAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def read_frame(connection: sa.Connection, query: sa.Select) -> pd.DataFrame:
    """Columns have the same types on either database, and when there are no rows."""
    rows = connection.execute(query)
    frame = pd.DataFrame(rows.all(), columns=list(rows.keys()))
    kinds = {sa.Date: "datetime64[us]", sa.DateTime: "datetime64[us]", sa.Double: "float64", sa.Text: "str"}
    return frame.astype(
        {
            name: dtype
            for name, column in zip(frame.columns, query.selected_columns, strict=True)
            for kind, dtype in kinds.items()
            if isinstance(column.type, kind)
        }
    )


def in_batches[Item](items: Iterable[Item], size: int = 5_000) -> Iterator[tuple[Item, ...]]:
    """The default size fits in one `IN (...)` on either database."""
    return batched(items, size, strict=False)


def insert_frame(connection: sa.Connection, table: sa.Table, frame: pd.DataFrame) -> None:
    names = [name for name in frame.columns if name in table.c]
    for start in range(0, len(frame), INSERT_BATCH):
        batch = frame.iloc[start : start + INSERT_BATCH]
        columns = [python_values(batch[name], table.c[name]) for name in names]
        connection.execute(
            table.insert(), [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        )


def python_values(values: pd.Series, column: sa.Column) -> list[Any]:
    if isinstance(column.type, sa.Date | sa.DateTime):
        unit = "D" if isinstance(column.type, sa.Date) else "us"
        return pd.to_datetime(values).to_numpy().astype(f"datetime64[{unit}]").tolist()
    return values.astype(object).where(values.notna(), None).tolist()
