"""Open-Meteo's archive of modelled weather, for anywhere. Its CSV download reads as a plain table."""

import datetime as dt
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

import pandas as pd
from pydantic import Field

from models.errors import TocsinError
from models.known import EVERYWHERE
from pipelines.sources.base import RawFile, Section, Window
from pipelines.sources.fetching import first_day
from pipelines.sources.http import Client
from pipelines.sources.json_text import read_json
from pipelines.sources.tables import Table

OVERLAP_DAYS = 28
_DAILY = (
    "pressure_msl_mean,temperature_2m_max,temperature_2m_mean,temperature_2m_min,dew_point_2m_mean,"
    "relative_humidity_2m_mean,cloud_cover_mean,precipitation_sum,sunshine_duration"
)
_NAME = re.compile(r"open-meteo_(.+)_\d{8}_\d{8}\.json")


class Options(Section):
    url: str = "https://archive-api.open-meteo.com/v1/archive"
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    timezone: str = "auto"
    location: str = Field(default=EVERYWHERE, min_length=1)
    history_from: dt.date = dt.date(2015, 1, 1)


def fetch(client: Client, options: Options, window: Window) -> Iterator[RawFile]:
    start, end = first_day(window, options.history_from, OVERLAP_DAYS), window.today - dt.timedelta(days=1)
    query = {
        "latitude": str(options.latitude),
        "longitude": str(options.longitude),
        "timezone": options.timezone,
        "start_date": start.isoformat(),
        "end_date": end.isoformat(),
        "daily": _DAILY,
    }
    name = f"open-meteo_{quote(options.location, safe='')}_{start:%Y%m%d}_{end:%Y%m%d}.json"
    yield RawFile(name, client.fetch(options.url, query))


def read_reply(file: RawFile) -> Table:
    """Lay the JSON out as the CSV download is, with each unit in its header."""
    reply = read_json(file, "daily")
    try:
        units = {"sunshine_duration": "s", **reply.get("daily_units", {})}
        days = pd.DataFrame(reply["daily"])
    except (TypeError, ValueError) as error:
        raise TocsinError(f"{file.name} is not laid out as an Open-Meteo reply ({error}).") from error
    if days.empty:
        raise TocsinError(f"{file.name} has no days in it.")
    days = days.rename(columns={name: f"{name} ({unit})" for name, unit in units.items() if name != "time"})
    name = _NAME.search(file.name)
    return Table.from_frame(file.name, days.assign(location=unquote(name[1]) if name else EVERYWHERE))
