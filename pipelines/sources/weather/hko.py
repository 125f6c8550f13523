"""The Hong Kong Observatory's files: one for each variable, issued monthly, and the Daily Extract."""

import re

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.dated import Dated
from pipelines.sources.json_text import read_json
from pipelines.sources.tables import Table
from pipelines.sources.weather.variables import VARIABLES, WORDS, weather_facts

# Variable: (its code in addresses and file names, words in its title).
SERIES = {
    "pressure": ("MSLP", "mean pressure"),
    "temperature_max": ("CLMMAXT", "daily maximum temperature"),
    "temperature_mean": ("CLMTEMP", "daily mean temperature"),
    "temperature_min": ("CLMMINT", "daily minimum temperature"),
    "dew_point": ("DEW", "dew point"),
    "humidity": ("RH", "relative humidity"),
    "cloud": ("CLD", "cloud"),
    "rainfall": ("RF", "rainfall"),
    "sunshine": ("SUN", "sunshine"),
}
_VALUE = "數值/Value"
_EXTRACT_NAME = re.compile(r"dailyExtract_(?P<year>\d{4})(\d\d)?(\.only-(?P<only>[a-z_-]+))?", re.IGNORECASE)


def is_monthly_file(table: Table) -> bool:
    return table.find(_VALUE) is not None


def parse_monthly_file(table: Table) -> pd.DataFrame:
    by_title = [variable for variable, (_, words) in SERIES.items() if words in table.title.lower()]
    by_name = [variable for variable, (code, _) in SERIES.items() if code in re.split(r"[\W_]", table.name)]
    if not by_title and not by_name:
        raise TocsinError(f"{table.name}: its title names none of {', '.join(VARIABLES)}.")
    variable = (by_title or by_name)[0]
    return Dated.of(table).at("HK").facts({table.require(_VALUE): variable}, days=1, words=WORDS)


def extract_name(month: pd.Period, variables: list[str]) -> str:
    """The name keeps provisional values away from the variables whose final ones are out."""
    only = "" if variables == VARIABLES else f".only-{'-'.join(variables)}"
    return f"dailyExtract_{month.strftime('%Y%m')}{only}.xml"


def is_extract(file: RawFile) -> bool:
    return b'"stn"' in file.body[:200] or bool(_EXTRACT_NAME.search(file.name))


def parse_extract(file: RawFile) -> pd.DataFrame:
    reply, name = read_json(file, "stn"), _EXTRACT_NAME.search(file.name)
    if name is None:
        raise TocsinError(f"{file.name}: a Daily Extract states no year. Name it dailyExtract_YYYYMM.xml.")
    try:
        days = [
            # Recent months stop before the sunshine column, and older ones go on to the wind.
            {"date": f"{name['year']}-{month['month']}-{day.strip()}"}
            | dict(zip(VARIABLES, values, strict=False))
            for month in reply["stn"]["data"]
            for day, *values in month["dayData"]
            if day.strip() not in ("Mean/Total", "Normal")
        ]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise TocsinError(f"{file.name} is not laid out as a Daily Extract ({error!r}).") from error
    if not days:
        raise TocsinError(f"{file.name} has no days in it.")
    table = Table.from_frame(file.name, pd.DataFrame(days, columns=["date", *VARIABLES]))
    wanted = [variable for variable in VARIABLES if variable in (name["only"] or variable).split("-")]
    return weather_facts(Dated.of(table).at("HK"), wanted or VARIABLES, days=1)
