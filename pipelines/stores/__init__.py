"""How each kind of source is kept: dated numbers as series, and everything else as records."""

from pipelines.sources import load_source
from pipelines.sources.base import RecordSource
from pipelines.stores import records, series
from pipelines.stores.base import Store


def store_of(source: str) -> Store:
    return records if isinstance(load_source(source), RecordSource) else series
