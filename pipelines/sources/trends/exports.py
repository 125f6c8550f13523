"""Both of the website's export layouts, and plain tables with a column for each term.

Labels follow the language of the interface, so only the shape of a header and the dates are relied on.
"""

import logging
import re

import pandas as pd

from models.errors import TocsinError
from models.known import EVERYWHERE, SERIES_KEY
from pipelines.quality.rows import with_problem
from pipelines.sources.dated import COLUMNS, Dated
from pipelines.sources.ili import chp, fluview
from pipelines.sources.tables import Table
from pipelines.sources.trends.places import place_code

WORDS = {"<1": 0.5, "< 1": 0.5}
_CLASSIC_HEADER = re.compile(r"(?P<term>.+?)\s*[:：]\s*[(（](?P<place>.+)[)）]")
_NAME_SINCE_2026 = re.compile(r"time_series_(?P<place>.+?)_\d{8}")

log = logging.getLogger(__name__)


def is_export(table: Table) -> bool:
    return bool(_NAME_SINCE_2026.search(table.name)) or any(map(_CLASSIC_HEADER.fullmatch, table.columns))


def parse(table: Table) -> pd.DataFrame:
    if chp.recognises(table) or fluview.is_download(table):
        raise TocsinError(f"{table.name} holds illness counts. Import it as `ili`.")
    dated = Dated.of(table)
    if name := _NAME_SINCE_2026.search(table.name):
        dated = dated.at(name["place"].replace("_", " "))
    days = dated.period(default=7)
    headers = {column: _CLASSIC_HEADER.fullmatch(column) for column in table.columns}
    columns = [column for column in table.columns if headers[column]] or dated.numeric_columns(WORDS)
    facts = dated.facts({column: column for column in columns}, days, words=WORDS, sundays_start_weeks=True)
    if is_export(table):
        facts = with_problem(facts, facts["value"] > 100, "an export's values are at most 100")
    terms = {column: (header["term"] if header else column).casefold() for column, header in headers.items()}
    places = {column: header["place"] for column, header in headers.items() if header}
    written = facts["variable"].map(places).astype("str").fillna(facts["location"])
    codes = {place: place if place == EVERYWHERE else place_code(place) for place in written.unique()}
    facts = facts.assign(location=written.map(codes), variable=facts["variable"].map(terms))
    facts = facts.astype({"location": "str", "variable": "str"})
    return facts if days == 7 else _whole_weeks(table.name, facts)


def _whole_weeks(name: str, days: pd.DataFrame) -> pd.DataFrame:
    """Average each Sunday-to-Saturday week. The part-weeks at either end of the file are left out."""
    unreadable, days = days[days["problem"] != ""], days[days["problem"] == ""]
    first, last = days["date"].min(), days["date"].max()
    saturdays = days["date"] + pd.to_timedelta((5 - days["date"].dt.day_of_week) % 7, unit="D")
    weeks = (
        days.assign(day=days["date"], date=saturdays)
        .groupby([*SERIES_KEY, "date", "released"], dropna=False, as_index=False)
        .agg(value=("value", "mean"), line=("line", "min"), found=("day", "nunique"))
    )
    inside = weeks["date"].between(first + pd.Timedelta(days=6), last)
    if not inside.any():
        raise TocsinError(f"{name} holds no whole week from Sunday to Saturday.")
    log.info("%s: left out %d daily values in part-weeks at its ends.", name, weeks["found"][~inside].sum())
    problem = ("the week has only " + weeks["found"].astype("str") + " of its days").where(
        weeks["found"] < 7, ""
    )
    weeks = weeks.assign(days=7, problem=problem)[inside]
    return pd.concat([weeks[COLUMNS], unreadable], ignore_index=True)
