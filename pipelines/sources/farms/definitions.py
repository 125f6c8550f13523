"""The farm files as sources of the warehouse."""

import re
from functools import partial

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import Feed, RawFile, TableSource
from pipelines.sources.farms import feed
from pipelines.sources.farms.cases import DATES, first_dates, is_settled, of_disease
from pipelines.sources.farms.files import READERS
from pipelines.sources.farms.options import FileOptions

TEXT, TIME, NUMBER, FLAG = "str", "datetime64[us]", "float64", "bool"
COORDINATES = dict.fromkeys(["lat", "lon", "x", "y"], NUMBER)
USUAL = FileOptions()
# The ways in which the readers quote a file. Any cell may be an id or someone's name.
QUOTATIONS = {
    r"(?s)^'.*' in '": "The cell in '",
    r"(?s) Its header reads: .*?(?= Rename the column|$)": "",
    r"(?s) It starts with .*": "",
    r"(?s)(column '[^']*'): .* is not UTF-8": r"\1: a cell is not UTF-8",
    r"(?s)columns named '.*'": "columns with one name",
}


def unquoted(message: str) -> str:
    for quotation, replacement in QUOTATIONS.items():
        message = re.sub(quotation, replacement, message)
    return message


def parse(kind: str, dated_by: str | None, file: RawFile, options: FileOptions = USUAL) -> pd.DataFrame:
    try:
        rows = READERS[kind](file, options)
    except TocsinError as error:
        raise TocsinError(unquoted(str(error))) from None
    is_bad, undated = rows["problem"] != "", pd.Series(pd.NaT, rows.index, TIME)
    rows.loc[is_bad, "problem"] = rows["problem"][is_bad].map(unquoted)
    return rows.assign(date=rows[dated_by].dt.normalize() if dated_by else undated, released=undated)


def parse_farms(file: RawFile, options: FileOptions = USUAL) -> pd.DataFrame:
    rows = parse("farms", None, file, options)
    return rows.reindex(columns=rows.columns.union(list(COORDINATES), sort=False))


def parse_cases(file: RawFile, options: FileOptions = USUAL) -> pd.DataFrame:
    """Other diseases are stored too. In a file a confirmation outranks a clearing, and that a suspicion."""
    rows = parse("cases", None, file, options)
    of_disease(rows[rows["problem"] == ""], options.disease)
    weight = is_settled(rows).astype(int) + rows["date_confirmed"].notna()
    return rows.assign(date=first_dates(rows)).loc[weight.sort_values(kind="stable").index]


def feed_of(source: str) -> dict[str, Feed]:
    return {source: Feed(feed.FeedOptions, partial(feed.fetch, source))}


FARMS = TableSource(
    parse_farms,
    {"farm_id": TEXT, "alias": TEXT, "is_farm": FLAG, **COORDINATES},
    key=("farm_id",),
    feeds=feed_of("farms"),
)
CASES = TableSource(
    parse_cases,
    {"farm_id": TEXT, **dict.fromkeys([*DATES, "date_culled"], TIME), "disease": TEXT, "is_cleared": FLAG},
    key=("farm_id", "disease", "date"),
    past=DATES,
    feeds=feed_of("farm-cases"),
)
VISITS = TableSource(
    partial(parse, "visits", "time"),
    {"vehicle_id": TEXT, "facility_id": TEXT, "time": TIME, "purpose": TEXT},
    key=("vehicle_id", "facility_id", "time"),
    daily=True,
    feeds=feed_of("visits"),
)
MOVES = TableSource(
    partial(parse, "moves", "date"),
    {"source": TEXT, "destination": TEXT, "date": TIME},
    key=("source", "destination", "date"),
    daily=True,
    feeds=feed_of("moves"),
)
STOCKING = TableSource(
    partial(parse, "stocking", "start"),
    {"farm_id": TEXT, "start": TIME, "end": TIME},
    key=("farm_id", "start"),
    feeds=feed_of("stocking"),
)
CULLS = TableSource(
    partial(parse, "culls", "date"),
    {"farm_id": TEXT, "date": TIME, "is_cancelled": FLAG},
    key=("farm_id", "date"),
    feeds=feed_of("culls"),
)
