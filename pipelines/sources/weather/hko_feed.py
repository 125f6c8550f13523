"""Downloading from the Hong Kong Observatory."""

import contextlib
import datetime as dt
from collections.abc import Iterator

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Section, Window
from pipelines.sources.dated import read_dated_table
from pipelines.sources.fetching import fetch_each
from pipelines.sources.http import Client
from pipelines.sources.weather import hko
from pipelines.sources.weather.variables import VARIABLES

EXTRACT_DELAY = dt.timedelta(days=2)
MOST_EXTRACT_MONTHS = 12


class Options(Section):
    files_url: str = "https://data.weather.gov.hk/weatherAPI/cis/csvfile"
    temperature_url: str = "https://data.weather.gov.hk/weatherAPI/opendata/opendata.php"
    extract_url: str = "https://www.hko.gov.hk/cis/dailyExtract"


def fetch(client: Client, options: Options, window: Window) -> Iterator[RawFile]:
    """Yield the monthly files, each a whole history, then the Daily Extract for the months that they lack."""
    # Where a monthly file fails, the extract stands in from the month before the last delivery.
    assumed = pd.Period(window.since or window.today, "M") - 2
    complete_through = dict.fromkeys(VARIABLES, assumed)

    def lacking(month: pd.Period) -> list[str]:
        return [variable for variable in VARIABLES if complete_through[variable] < month]

    def download(item: str | pd.Period) -> RawFile | None:
        if isinstance(item, str):
            file = _monthly_file(client, options, item)
            with contextlib.suppress(TocsinError):  # Loading the file reports what is wrong with it.
                complete_through[item] = _last_whole_month(file, window.today)
            return file
        if lacking(item) in ([], ["sunshine"]):  # A month's extract has no sunshine.
            return None
        address = f"{options.extract_url.rstrip('/')}/dailyExtract_{item.strftime('%Y%m')}.xml"
        return RawFile(hko.extract_name(item, lacking(item)), client.fetch(address))

    months = pd.period_range(end=window.today - EXTRACT_DELAY, periods=MOST_EXTRACT_MONTHS, freq="M")
    return fetch_each([*VARIABLES, *months], download)


def _monthly_file(client: Client, options: Options, variable: str) -> RawFile:
    code = hko.SERIES[variable][0]
    if variable.startswith("temperature"):
        query = {"dataType": code, "station": "HKO", "rformat": "csv"}
        return RawFile(f"{code}_HKO.csv", client.fetch(options.temperature_url, query))
    station = "KP" if variable == "sunshine" else "HKO"
    name = f"daily_{station}_{code}_ALL.csv"
    return RawFile(name, client.fetch(f"{options.files_url.rstrip('/')}/{station}/ALL/{name}"))


def _last_whole_month(file: RawFile, today: dt.date) -> pd.Period:
    dates = hko.parse_monthly_file(read_dated_table(file))["date"]
    dates = dates[dates <= pd.Timestamp(today)]
    if dates.empty:
        raise TocsinError(f"{file.name} has no values.")
    return pd.Period(dates.max() + pd.Timedelta(days=1), "M") - 1
