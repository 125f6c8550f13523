"""Flu Express, from Hong Kong's Centre for Health Protection.

Its week numbers follow neither MMWR nor ISO, so only its dates are read.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Section, Window
from pipelines.sources.dated import Dated
from pipelines.sources.http import Client
from pipelines.sources.tables import Table, header_key

CLINIC_RATE = ("ILI_GOPC", "ILI_FMC")
_WORDS = {"temporarily suspended": math.nan}

# The Excel edition has the CSV's columns under three rows of merged prose. Each name here comes with a
# piece of that prose, which shows that the column is still in its place.
_EXCEL_COLUMNS = {
    **{"Year": "year", "Week": "week", "From": "from", "To": "to", "ILI_GOPC": "sentinel", "ILI_PMP": "pmp"},
    **{"H1": "h1", "H3": "h3", "B": "乙型", "AandB": "a and b"},
    **{"H1_proportion": "h1", "H3_proportion": "h3", "B_proportion": "乙型", "AandB_proportion": "a and b"},
    **{"ILI_School": "schools", "ILI_NonSchool": "other than", "Adm_0_5": "0-5", "Adm_6_11": "6-11"},
    **{"Adm_12_17": "12-17", "Adm_18_49": "18-49", "Adm_50_64": "50-64", "Adm_65_higher": "65"},
    **{"Adm_All": "all ages", "ILI_AED": "aed", "Fever_CCCKG": "ccc", "Fever_RCHE": "rche", "ILI_CMP": "cmp"},
    **{"SevereCase_0_17": "0-17", "SevereCase_18_49": "18-49", "SevereCase_50_64": "50-64"},
    "SevereCase_65_higher": "65",
}


class Options(Section):
    url: str = "https://www.chp.gov.hk/files/misc/flux_data.csv"


def fetch(client: Client, options: Options, window: Window) -> Iterator[RawFile]:
    """The one file holds the whole history, any of which may have been revised."""
    yield RawFile("flux_data.csv", client.fetch(options.url))


def recognises(table: Table) -> bool:
    return bool(table.find(*CLINIC_RATE, "ILI_PMP")) or _is_excel_edition(table)


def parse(table: Table) -> pd.DataFrame:
    if _is_excel_edition(table):
        table = _with_csv_header(table)
    dated = Dated.of(table).at("HK")
    usual = {header_key(name): name for name in _EXCEL_COLUMNS}
    variables = {name: usual.get(header_key(name), name).lower() for name in dated.numeric_columns(_WORDS)}
    variables |= {column: "clinic_rate" for name in CLINIC_RATE if (column := table.find(name))}
    return dated.facts(variables, days=7, words=_WORDS)


def _is_excel_edition(table: Table) -> bool:
    return bool(table.find("From 由") and table.find("To 至"))


def _with_csv_header(table: Table) -> Table:
    prose = [" ".join([column, *table.cells[column].head(2)]).lower() for column in table.columns]
    pieces = _EXCEL_COLUMNS.values()
    if len(prose) != len(pieces) or not all(piece in text for piece, text in zip(pieces, prose, strict=True)):
        raise TocsinError(f"{table.name} is a Flu Express workbook in an unknown layout. Import the CSV.")
    return replace(
        table,
        cells=table.cells.iloc[2:].set_axis(list(_EXCEL_COLUMNS), axis=1),
        unnamed=frozenset(),
        overflowing=pd.Index([]),
    )
