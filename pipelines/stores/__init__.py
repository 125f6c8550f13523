"""How each kind of source is kept: dated numbers as series, farm files as tables, and the rest as records."""

from pipelines.sources import load_source
from pipelines.sources.base import RecordSource, TableSource
from pipelines.stores import records, series, tables
from pipelines.stores.base import Store


def store_of(source: str) -> Store:
    definition = load_source(source)
    if isinstance(definition, TableSource):
        return tables
    return records if isinstance(definition, RecordSource) else series
