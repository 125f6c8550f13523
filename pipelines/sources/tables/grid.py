"""What every format is read into, and how large it may be."""

from dataclasses import dataclass

import pandas as pd

from pipelines.sources.limits import check_size

MAX_CELLS = 60_000_000
MAX_LINES = 30_000_000
MAX_COLUMNS = 5_000


@dataclass(frozen=True)
class Grid:
    """The text of each cell, indexed by line. `separator` is empty where the format has real numbers."""

    cells: pd.DataFrame
    separator: str = ""
    sheet: str = ""


def check_cells(name: str, cells: int) -> None:
    check_size(name, cells, MAX_CELLS, "cells")


def check_shape(name: str, rows: int, columns: int) -> None:
    check_size(name, columns, MAX_COLUMNS, "columns")
    check_cells(name, rows * columns)
