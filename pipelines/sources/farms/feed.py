"""Farm records from the operator's own systems: a file at a URL, or a query on a database."""

import csv
import datetime as dt
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import sqlalchemy as sa
from pydantic import Field, SecretStr, model_validator

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Section, Window
from pipelines.sources.fetching import first_day
from pipelines.sources.http import Client

ROWS_A_FILE = 1_000_000


class FeedOptions(Section):
    """`{since}` in the URL and `:since` in the query stand for the first day wanted."""

    url: str | None = None
    token: SecretStr | None = None
    database: SecretStr | None = None
    query: str | None = None
    history_from: dt.date = dt.date(2000, 1, 1)
    overlap_days: int = Field(default=3, ge=0, le=3650)

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.url) == bool(self.database) or bool(self.database) != bool(self.query):
            raise ValueError("give either url, or database and query")
        return self


def fetch(source: str, client: Client, options: FeedOptions, window: Window) -> Iterator[RawFile]:
    since = first_day(window, options.history_from, options.overlap_days)
    if options.url:
        token = options.token and {"Authorization": SecretStr(f"Bearer {options.token.get_secret_value()}")}
        address = options.url.replace("{since}", since.isoformat())
        yield RawFile(f"{source} download", client.fetch(address, secret_headers=token or None))
    elif options.database and options.query:
        for body in query_results(options.database, options.query, since):
            yield RawFile(f"{source} query", body)


def query_results(database: SecretStr, query: str, since: dt.date) -> Iterator[bytes]:
    """Yield CSV files. Nothing is committed."""
    statement = sa.text(query)
    if "since" in statement.compile().params:
        statement = statement.bindparams(sa.bindparam("since", since, sa.Date))
    with connected(database) as connection:
        try:
            result = connection.execution_options(stream_results=True).execute(statement)
            header = list(result.keys())
            yield as_csv(header, result.fetchmany(ROWS_A_FILE))
            yield from (as_csv(header, rows) for rows in result.partitions(ROWS_A_FILE))
        except sa.exc.SQLAlchemyError as error:
            cause = getattr(error, "orig", None) or error
            # A fault in the data quotes the value, which may be someone's name.
            told = type(cause).__name__ if isinstance(error, sa.exc.DataError) else str(cause)
            raise TocsinError(f"The query failed: {told.splitlines()[0][:200]}") from None


def connected(database: SecretStr) -> sa.Connection:
    """A driver's own message can quote any part of the URL."""
    try:
        return sa.create_engine(database.get_secret_value(), poolclass=sa.NullPool).connect()
    except sa.exc.ArgumentError, ImportError, ValueError:
        raise TocsinError("`database` is not a SQLAlchemy URL whose driver is installed.") from None
    except sa.exc.DBAPIError:
        raise TocsinError("Cannot connect to the database. Check its address, user and password.") from None


def as_csv(header: list[str], rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue().encode()
