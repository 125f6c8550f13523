"""The CDC's ILINet: downloads from FluView, and snapshots from Delphi's Epidata V5."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import pandas as pd
from epiweeks import Week
from pydantic import Field

from pipelines.sources.base import RawFile, Section, Window
from pipelines.sources.dated import Dated
from pipelines.sources.fetching import fetch_each
from pipelines.sources.http import Client
from pipelines.sources.ili.us_places import fluview_name
from pipelines.sources.tables import Table
from pipelines.sources.tables.cells import once_each

_SIGNALS = {"wili": "% WEIGHTED ILI", "ili": "%UNWEIGHTED ILI"}
_SNAPSHOTS_A_MINUTE = 3


class Options(Section):
    url: str = "https://delphi.cmu.edu/epidata/v5/snapshot/"
    levels: tuple[Literal["nation", "hhs", "census_division", "state"], ...] = Field(
        ("nation",), min_length=1
    )
    pause_seconds: float = Field(default=60, ge=0, le=600)


def fetch(client: Client, options: Options, window: Window) -> Iterator[RawFile]:
    """A snapshot holds the whole history; the service has no filter for dates."""
    wanted = [f"{signal}-{level}" for level in options.levels for signal in _SIGNALS]
    wanted = [name for name in wanted if name != "wili-state"]

    def snapshot(name: str) -> RawFile:
        if wanted.index(name) and wanted.index(name) % _SNAPSHOTS_A_MINUTE == 0:
            time.sleep(options.pause_seconds)
        signal, level = name.split("-")
        query = {"source": "fluview_ilinet", "signal": signal, "geo_type": level}
        return RawFile(f"fluview-{name}.csv", client.fetch(options.url, query))

    return fetch_each(wanted, snapshot)


def is_download(table: Table) -> bool:
    return bool(table.find(*_SIGNALS.values()) and table.find("YEAR") and table.find("WEEK"))


def parse_download(table: Table) -> pd.DataFrame:
    year, week = (table.cells[table.require(name)].str.removesuffix(".0") for name in ("YEAR", "WEEK"))
    written = year + " week " + week
    dates = once_each(written, lambda weeks: pd.to_datetime(weeks.map(_saturday)).dt.as_unit("us"))
    places = table.names(table.require("REGION"))
    if level := table.find("REGION TYPE"):
        places = places.mask(table.cells[level].str.lower() == "national", "National")
    variables = {column: signal for signal, name in _SIGNALS.items() if (column := table.find(name))}
    return Dated(table, dates, written, places).facts(variables, days=7)


def _saturday(written: str) -> pd.Timestamp:
    try:
        year, week = written.split(" week ")
        return pd.Timestamp(Week(int(year), int(week)).enddate())
    except ValueError:
        return pd.NaT


def is_snapshot(table: Table) -> bool:
    return all(table.find(name) for name in ("signal", "geo_type", "geo_value", "reference_time"))


def parse_snapshot(table: Table) -> pd.DataFrame:
    # The other age groups, and the rows that Delphi filled in, would repeat each week.
    for name, wanted in (("age_group", "all"), ("fill_method", "source")):
        if (column := table.find(name)) and (kept := table.cells[column].isin([wanted, ""])).any():
            cells = table.cells[kept]
            table = replace(table, cells=cells, overflowing=table.overflowing.intersection(cells.index))
    dated = Dated.of(table)
    names = map(fluview_name, table.cells[table.require("geo_type")], dated.places)
    dated = replace(dated, places=pd.Series(list(names), dated.places.index))
    return dated.facts({table.require("value"): table.names(table.require("signal"))}, days=7)
