"""Daily weather: the nine variables of `variables.py`."""

import logging

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import Feed, RawFile, SeriesSource
from pipelines.sources.dated import Dated, read_dated_table
from pipelines.sources.json_text import is_json
from pipelines.sources.tables import Table
from pipelines.sources.weather import hko, hko_feed, open_meteo
from pipelines.sources.weather.variables import VARIABLES, WORDS, variable_named, weather_facts

log = logging.getLogger(__name__)


def parse(file: RawFile) -> pd.DataFrame:
    if is_json(file):
        return hko.parse_extract(file) if hko.is_extract(file) else parse_table(open_meteo.read_reply(file))
    return parse_table(read_dated_table(file))


def parse_table(table: Table) -> pd.DataFrame:
    if hko.is_monthly_file(table):
        return hko.parse_monthly_file(table)
    dated = Dated.of(table)
    columns: dict[str, str] = {}
    for column in table.columns:
        variable = variable_named(column)
        if variable and columns.setdefault(variable, column) != column:
            raise TocsinError(
                f"{table.name}: '{columns[variable]}' and '{column}' are both {variable}. Keep one."
            )
    if not columns:
        raise table.lacks(f"weather column ({', '.join(VARIABLES)})")
    if others := [column for column in dated.numeric_columns(WORDS) if not variable_named(column)]:
        log.info("%s: left out %s, which no weather variable matches.", table.name, ", ".join(others))
    return weather_facts(dated, list(columns.values()), dated.period(default=1))


SOURCE = SeriesSource(
    parse,
    usual_delay_days=2,
    feeds={
        "hko": Feed(hko_feed.Options, hko_feed.fetch),
        "open_meteo": Feed(open_meteo.Options, open_meteo.fetch),
    },
)
