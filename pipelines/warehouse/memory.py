"""What a feed keeps from one visit to the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from pipelines.archive import Archive
from pipelines.warehouse.database import Warehouse, in_batches
from pipelines.warehouse.schema import feed_memory


@dataclass(frozen=True)
class Memory:
    """Notes that all feeds share, and the archive, for replies that are not loads themselves."""

    warehouse: Warehouse
    archive: Archive

    def recall(self, key: str) -> Any:
        with self.warehouse.reading() as connection:
            return connection.scalar(sa.select(feed_memory.c.note).filter_by(key=key))

    def remember(self, notes: Mapping[str, Any]) -> None:
        with self.warehouse.writing() as connection:
            for keys in in_batches(notes):
                connection.execute(feed_memory.delete().where(feed_memory.c.key.in_(keys)))
                connection.execute(feed_memory.insert(), [{"key": key, "note": notes[key]} for key in keys])
