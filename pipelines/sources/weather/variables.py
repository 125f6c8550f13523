"""The nine weather variables, under the headers and in the units that files give them."""

import re

import pandas as pd

from pipelines.sources.dated import Dated
from pipelines.sources.tables import header_key

# The Observatory writes "Trace" for rain under 0.05 mm.
WORDS = {"trace": 0.025, "微量": 0.025}

_HEADERS = {
    "pressure": r"(air|sealevel)?pressure(msl)?|mslp",
    "temperature_max": r"tmax|max(imum)?(air)?temp(erature)?|temp(erature)?(2m)?max",
    "temperature_mean": r"t|tavg|(air)?temp(erature)?(2m)?",
    "temperature_min": r"tmin|min(imum)?(air)?temp(erature)?|temp(erature)?(2m)?min",
    "dew_point": r"dew(point)?(temperature|2m)?",
    "humidity": r"rh|(rel(ative)?)?hum(idity)?(2m)?",
    "cloud": r"(amountof)?cloud(cover|amount)?",
    "rainfall": r"rain(fall)?(ed)?|precip(itation)?(sum)?|prcp",
    "sunshine": r"(bright)?sun(shine)?(duration|hours)?",
}
VARIABLES = list(_HEADERS)

# Unit: (offset, factor) into hPa, °C, mm and hours.
_CONVERSIONS = {
    "f": (-32, 5 / 9),
    "k": (-273.15, 1),
    "kpa": (0, 10),
    "pa": (0, 0.01),
    "inch": (0, 25.4),
    "in": (0, 25.4),
    "cm": (0, 10),
    "s": (0, 1 / 3600),
    "min": (0, 1 / 60),
}


def variable_named(header: str) -> str | None:
    key = re.sub(r"daily|mean|average|total", "", header_key(_name_and_unit(header)[0]))
    return next((variable for variable, pattern in _HEADERS.items() if re.fullmatch(pattern, key)), None)


def weather_facts(dated: Dated, columns: list[str], days: int) -> pd.DataFrame:
    """Read these columns in standard units. Weekly values get a name apart, to leave daily ones alone."""
    parts = []
    for column in columns:
        variable = f"{variable_named(column)}{'_weekly' if days == 7 else ''}"
        facts = dated.facts({column: variable}, days, words=WORDS)
        if (unit := header_key(_name_and_unit(column)[1])) in _CONVERSIONS:
            offset, factor = _CONVERSIONS[unit]
            facts["value"] = ((facts["value"] + offset) * factor).round(3)
        parts.append(facts)
    return pd.concat(parts, ignore_index=True)


def _name_and_unit(header: str) -> tuple[str, str]:
    # "Temperature (min)" states no unit.
    match = re.fullmatch(r"(.*?)\s*[(\[](.*)[)\]]", header)
    if match is None or (match[2].lower() in ("min", "max") and "temp" in header.lower()):
        return header, ""
    return match[1], match[2]
