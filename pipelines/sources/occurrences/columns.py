"""From a table in any of the known layouts to reports."""

import calendar
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from models.text.vocabulary import Vocabulary
from pipelines.quality.rows import with_problem
from pipelines.sources.occurrences.names import country_code, disease_name, precision_name
from pipelines.sources.tables import Table
from pipelines.sources.tables.cells import is_missing, once_each, to_ascii
from pipelines.sources.tables.table import tidy_name

# Each list is in order of preference.
HEADERS = {
    "id": ["report_id", "id", "event_id", "occurrence_id"],
    "disease": ["disease", "disease_name", "pathogen"],
    "longitude": ["longitude", "lon", "long", "lng", "decimal_longitude", "x"],
    "latitude": ["latitude", "lat", "decimal_latitude", "y"],
    "date": ["observation_date", "date", "occurrence_date", "event_date", "year"],
    "released": ["report_date", "reporting_date"],
    "precision": ["precision", "admin", "admin_level", "locality_quality", "location_type"],
    "country": ["country", "country_code", "iso3", "iso2"],
    "place": ["place", "locality", "locality_name", "site", "location"],
    "feed": ["feed", "source", "diagnosis_source"],
    "evidence": ["evidence", "summary", "title"],
    "url": ["url", "link"],
    "trusted": ["trusted"],
}
KNOWN = [name for names in HEADERS.values() for name in names]
EMPRES_DETAILS = ["serotype", "serotypes", "species", "species_description"]
# Its layouts are known by several headers together, since any table may have one or two of them.
EMPRES_LAYOUTS = [
    ["event_id", "observation_date", "report_date", "serotype"],
    ["event_id", "observation_date", "report_date", "diagnosis_source"],
    ["id", "observation_date", "reporting_date", "locality_quality"],
]
EMPRES_PREFIX, NO_FEED = "empres-", "imported"
MONTHS = {
    name.lower(): str(number)
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
YES = ("1", "1.0", "true", "t", "yes", "y", "x", "trusted")
PERIOD = r"^((?:1[6-9]|[2-9]\d)\d\d(?:-(?:0[1-9]|1[0-2]))?)(?:[.,]0+)?$"


def read_reports(table: Table, defaults: Mapping[str, str]) -> pd.DataFrame:
    """`date` is text, such as 2014, 2014-03 or 2014-03-10, and `first_day` is when that period began."""
    vocabulary = Vocabulary()
    in_name = vocabulary.resolve(PurePath(table.name).stem.replace("_", " "))
    table = _completed(table, ({"disease": in_name.name} if in_name else {}) | dict(defaults))
    table.require(*HEADERS["disease"])
    text = {name: _text(table, *HEADERS[name]) for name in HEADERS}
    released = table.find(*HEADERS["released"])
    reports = pd.DataFrame(text).assign(
        disease=_each(text["disease"], lambda name: disease_name(name, vocabulary)),
        longitude=table.numbers(table.require(*HEADERS["longitude"])),
        latitude=table.numbers(table.require(*HEADERS["latitude"])),
        date=_dates(table),
        released=table.dates(released) if released else pd.Series(pd.NaT, table.cells.index, "M8[us]"),
        precision=_each(text["precision"], precision_name),
        country=_each(text["country"], country_code),
        feed=text["feed"].replace("", NO_FEED),
        trusted=text["trusted"].str.lower().isin(YES),
        line=table.cells.index,
        problem="",
    )
    if any(all(map(table.find, layout)) for layout in EMPRES_LAYOUTS):
        reports = _as_empres(reports, table)
    unread = [reports[name].isna() & ~is_missing(text[name]) for name in ("precision", "country")]
    caveats = ["of unknown precision, taken as points", "in a country that is not recognised"]
    reports = reports.assign(
        first_day=pd.to_datetime(reports["date"], format="ISO8601").dt.as_unit("us"),
        precision=reports["precision"].fillna("point"),
        caveat=np.select(unread, caveats, ""),
    )
    reports = with_problem(
        reports, reports["line"].isin(table.overflowing), "It has more cells than the header"
    )
    for name in ("longitude", "latitude", "date"):
        reason = f"Its {name} is unreadable: '" + text[name].str[:40] + "'"
        reports = with_problem(reports, reports[name].isna(), reason)
    return with_problem(reports, text["disease"] == "", "It names no disease").reset_index(drop=True)


def middle_days(dates: pd.Series, latest: pd.Series | pd.Timestamp) -> pd.Series:
    """A bare year or month stands at its middle, unless the report was known before that."""
    whole = dates + dates.str.len().map({4: "-07-01", 7: "-15", 10: ""}).astype("str")
    days = pd.to_datetime(whole, format="%Y-%m-%d").dt.as_unit("us")
    return days.mask((whole != dates) & (days > latest), latest).dt.normalize()


def _completed(table: Table, defaults: Mapping[str, str]) -> Table:
    lacking = {name: value for name, value in defaults.items() if not table.find(*HEADERS[name])}
    return replace(table, cells=table.cells.assign(**lacking))


def _text(table: Table, *names: str) -> pd.Series:
    column = table.find(*names)
    if column is None:
        return pd.Series("", table.cells.index, "str")
    # EMPRES-i's own exports have damaged place names, which are only ever shown.
    return _each(table.cells[column], tidy_name) if names[0] in ("place", "evidence") else table.names(column)


def _each(cells: pd.Series, read: Callable[[str], str | None]) -> pd.Series:
    return once_each(cells, lambda distinct: distinct.map(read).astype("str"))


def _dates(table: Table) -> pd.Series:
    """A blank date falls back on the year, and then on the date of the report."""
    columns = list(filter(None, map(table.find, [*HEADERS["date"], *HEADERS["released"]])))
    if not columns:
        raise table.lacks("column 'date' or 'year'")
    dates = pd.Series(None, table.cells.index, "str")
    for column in reversed(columns):
        cells = table.cells[column]
        periods = to_ascii(cells).str.extract(PERIOD, expand=False)
        days = table.where(periods.isna()).dates(column).dt.strftime("%Y-%m-%d")
        if column == table.find("year"):
            periods = _with_month_and_day(periods, table)
        dates = dates.where(is_missing(cells), periods.fillna(days))
    return dates


def _with_month_and_day(years: pd.Series, table: Table) -> pd.Series:
    """A blank month leaves the year, and a blank day the month. Null where they make no date."""
    month, day = (
        to_ascii(_text(table, name)).str.replace(r"[.,]0+$", "", regex=True) for name in ("month", "day")
    )
    has_month = ~is_missing(month) & (years.str.len() == 4)
    has_day = has_month & ~is_missing(day)
    written = years + "-" + month.str.lower().replace(MONTHS) + "-" + day.where(has_day, "1")
    days = pd.to_datetime(written, format="%Y-%m-%d", errors="coerce").dt.strftime("%Y-%m-%d").astype("str")
    return years.mask(has_month, days.str[:7]).mask(has_day, days)


def _as_empres(reports: pd.DataFrame, table: Table) -> pd.DataFrame:
    details = _text(table, *EMPRES_DETAILS[:2]) + " " + _text(table, *EMPRES_DETAILS[2:])
    reports = reports.assign(
        id=(EMPRES_PREFIX + reports["id"]).where(reports["id"] != "", ""),
        feed=("EMPRES-i " + _text(table, *HEADERS["feed"])).str.strip(),
        evidence=details.str.strip(),
    )
    return with_problem(
        reports, _text(table, "status").str.lower() == "denied", "EMPRES-i lists it as denied"
    )
