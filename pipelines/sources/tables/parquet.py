"""Parquet files."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipelines.sources.base import RawFile
from pipelines.sources.limits import check_bytes
from pipelines.sources.tables.grid import Grid, check_cells, check_shape


def read_parquet(file: RawFile) -> Grid:
    layout = pq.read_metadata(io.BytesIO(file.body))
    check_shape(file.name, layout.num_rows, layout.num_columns)
    groups = [layout.row_group(number) for number in range(layout.num_row_groups)]
    check_bytes(file.name, sum(group.total_byte_size for group in groups))
    # One cell may hold a list of any length.
    check_cells(
        file.name, sum(group.column(n).num_values for group in groups for n in range(group.num_columns))
    )
    # A text that is stored once may fill any number of rows, so it is measured before it is repeated.
    table = pq.ParquetFile(io.BytesIO(file.body), read_dictionary=range(layout.num_columns)).read()
    check_bytes(file.name, sum(_text_bytes(chunk) for column in table.columns for chunk in column.chunks))
    table.validate(full=True)
    columns = {
        position: pa.chunked_array([[header], *column.cast(pa.string()).chunks], pa.string()).to_pandas()
        for position, (header, column) in enumerate(zip(table.column_names, table.columns, strict=True))
        if not pa.types.is_nested(column.type)
    }
    # The header is line 0, so that a row's line is its number.
    return Grid(pd.DataFrame(columns))


def _text_bytes(cells: pa.Array) -> int:
    if not pa.types.is_dictionary(cells.type):
        return 0
    lengths = pc.binary_length(cells.dictionary.cast(pa.string()))
    return pc.sum(lengths.take(cells.indices), min_count=0).as_py()
