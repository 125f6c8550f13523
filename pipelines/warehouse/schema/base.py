"""What all tables share."""

from sqlalchemy import BigInteger, Column, ForeignKey, MetaData, Table

metadata = MetaData()


def carried_table(name: str, *columns: Column) -> Table:
    """For a result that mostly repeats the last. A row is in each edition from its own until `ended_by`."""
    return Table(
        name,
        metadata,
        Column("edition_id", ForeignKey("editions.id"), primary_key=True),
        Column("fingerprint", BigInteger, primary_key=True),
        Column("ended_by", ForeignKey("editions.id")),
        *columns,
    )
