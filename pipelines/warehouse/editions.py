"""Publishing. A result is an edition, written whole in one transaction."""

import datetime as dt
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass

import pandas as pd
import sqlalchemy as sa

from pipelines import clock
from pipelines.warehouse.database import Warehouse, in_batches, insert_frame
from pipelines.warehouse.schema import edition_loads, editions, stale_products


@dataclass(frozen=True)
class Edition:
    product: str
    as_of: dt.date
    digest: str
    run_id: str
    model_version: int
    method: str
    notes: str
    simulated: bool


@dataclass(frozen=True)
class Publication:
    edition_id: int
    is_new: bool
    is_current: bool

    @property
    def outcome(self) -> str:
        return "Published" if self.is_new else "Already published"


def publish(
    warehouse: Warehouse,
    edition: Edition,
    load_ids: Collection[int],
    results: Mapping[sa.Table, pd.DataFrame],
) -> Publication:
    """Show this edition for its date. One that was stored before, say ahead of a wrong load, is reused."""
    same_date = (editions.c.product == edition.product) & (editions.c.as_of == edition.as_of)
    with warehouse.writing() as connection:
        stored = connection.scalar(
            sa.select(editions.c.id).where(same_date, editions.c.digest == edition.digest)
        )
        edition_id = stored or add_edition(connection, edition, load_ids, results)
        # Which loads failed is no part of the key, and may differ when a week is run again.
        connection.execute(editions.update().filter_by(id=edition_id).values(notes=edition.notes))
        connection.execute(editions.update().where(same_date).values(shown=editions.c.id == edition_id))
        connection.execute(
            stale_products.delete().where(
                stale_products.c.product == edition.product, stale_products.c.as_of <= edition.as_of
            )
        )
        return Publication(
            edition_id, stored is None, newest_as_of(connection, edition.product) == edition.as_of
        )


def add_edition(
    connection: sa.Connection,
    edition: Edition,
    load_ids: Collection[int],
    results: Mapping[sa.Table, pd.DataFrame],
) -> int:
    row = editions.insert().values(**asdict(edition), shown=False, published_at=clock.now())
    edition_id = connection.execute(row.returning(editions.c.id)).scalar_one()
    for table, rows in {edition_loads: pd.DataFrame({"load_id": list(load_ids)}), **results}.items():
        added = not_carried_over(connection, table, rows, edition_id) if "ended_by" in table.c else rows
        insert_frame(connection, table, added.assign(edition_id=edition_id))
    return edition_id


def not_carried_over(
    connection: sa.Connection, table: sa.Table, rows: pd.DataFrame, edition_id: int
) -> pd.DataFrame:
    """End the rows of the edition stored last that this one lacks, and return those that it adds."""
    rows = rows[[column.name for column in table.c if column.name in rows]]
    rows = rows.assign(fingerprint=pd.util.hash_pandas_object(rows, index=False).to_numpy().view("int64"))
    is_open = table.c.ended_by.is_(None)
    carried = set(connection.scalars(sa.select(table.c.fingerprint).where(is_open)))
    for gone in in_batches(carried - set(rows["fingerprint"].tolist())):
        ending = table.update().where(is_open, table.c.fingerprint.in_(gone))
        connection.execute(ending.values(ended_by=edition_id))
    return rows[~rows["fingerprint"].isin(carried)]


def fitted(rows: pd.DataFrame, table: sa.Table) -> pd.DataFrame:
    """Return the distinct rows, with just the columns that a product fills in."""
    own = [column.name for column in table.c if column.name not in ("edition_id", "fingerprint", "ended_by")]
    return rows.reindex(columns=own).drop_duplicates()


def shown_by(connection: sa.Connection, product: str, as_of: dt.date) -> sa.Row | None:
    """The product's edition for this date, else for the latest date before it."""
    query = sa.select(editions).filter_by(product=product, shown=True).where(editions.c.as_of <= as_of)
    return connection.execute(query.order_by(editions.c.as_of.desc()).limit(1)).first()


def carried_in(table: sa.Table, edition_id: int) -> sa.Select:
    is_open = table.c.ended_by.is_(None) | (table.c.ended_by > edition_id)
    return sa.select(table).where(table.c.edition_id <= edition_id, is_open)


def newest_as_of(connection: sa.Connection, product: str) -> dt.date | None:
    return connection.scalar(sa.select(sa.func.max(editions.c.as_of)).where(editions.c.product == product))


def mark_stale(warehouse: Warehouse, product: str, as_of: dt.date, reason: str) -> None:
    """Mark the product's current result as out of date, unless this run is older than it."""
    own_row = stale_products.c.product == product
    with warehouse.writing() as connection:
        marked = connection.scalar(sa.select(stale_products.c.as_of).where(own_row))
        if as_of >= max(newest_as_of(connection, product) or as_of, marked or as_of):
            connection.execute(stale_products.delete().where(own_row))
            connection.execute(stale_products.insert().values(product=product, as_of=as_of, reason=reason))


def is_marked_stale(connection: sa.Connection, product: str) -> bool:
    return connection.execute(sa.select(stale_products).filter_by(product=product)).first() is not None


def thin_out(
    warehouse: Warehouse, product: str, tables: Collection[sa.Table], before: dt.datetime, spared: int
) -> None:
    """Delete replaced editions, and those published `before` that are not the last of their week."""
    with warehouse.writing() as connection:
        own = connection.execute(sa.select(editions).filter_by(product=product).order_by("as_of")).all()
        shown = [edition for edition in own if edition.shown]
        last_of_week = {edition.as_of.isocalendar()[:2]: edition.id for edition in shown}
        kept = {spared, *last_of_week.values(), *(each.id for each in shown if each.published_at >= before)}
        gone = [edition.id for edition in own if edition.id not in kept]
        for table in (*tables, edition_loads):
            connection.execute(table.delete().where(table.c.edition_id.in_(gone)))
        connection.execute(editions.delete().where(editions.c.id.in_(gone)))
