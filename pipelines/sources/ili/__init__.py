"""Weekly illness counts and rates."""

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import Feed, RawFile, SeriesSource
from pipelines.sources.dated import VALUES, Dated, read_dated_table
from pipelines.sources.ili import chp, flunet, flunet_feed, flusight, fluview
from pipelines.sources.json_text import is_json


def parse(file: RawFile) -> pd.DataFrame:
    if is_json(file):
        return flunet.parse(flunet.read_reply(file))
    table = read_dated_table(file)
    if flunet.recognises(table):
        return flunet.parse(table)
    if flusight.is_time_series(table):
        return flusight.parse_time_series(table)
    if variable := flusight.current_variable(table):
        return flusight.parse_current(table, variable)
    if fluview.is_download(table):
        return fluview.parse_download(table)
    if fluview.is_snapshot(table):
        return fluview.parse_snapshot(table)
    if chp.recognises(table):
        return chp.parse(table)
    if table.title.startswith("Category:"):
        raise TocsinError(f"{file.name} is a Google Trends export. Import it as `trends`.")
    dated = Dated.of(table)
    if dated.period(default=7) != 7:
        raise TocsinError(f"{file.name} holds daily data. Add it up by week, with one row for each week.")
    return dated.facts(_variables(dated), days=7)


def _variables(dated: Dated) -> dict[str, str]:
    if column := dated.table.find("value"):
        return {column: "value"}
    numeric = dated.numeric_columns()
    usual = [column for name in VALUES if (column := dated.table.find(name))]
    for candidates in (usual, numeric):
        if len(candidates) == 1:
            return {candidates[0]: "value"}
    return {column: column for column in numeric}


SOURCE = SeriesSource(
    parse,
    usual_delay_days=5,
    feeds={
        "chp": Feed(chp.Options, chp.fetch),
        "fluview": Feed(fluview.Options, fluview.fetch),
        "flusight": Feed(flusight.Options, flusight.fetch),
        "flunet": Feed(flunet_feed.Options, flunet_feed.fetch),
    },
)
