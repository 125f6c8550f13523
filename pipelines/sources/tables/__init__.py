"""The one reader for every imported table, as people really save them. docs/files.md says what it accepts."""

from pipelines.sources.tables.header import read_table
from pipelines.sources.tables.table import Table, header_key

__all__ = ["Table", "header_key", "read_table"]
