"""Google Trends: weekly search interest, a variable for each term."""

import pandas as pd

from pipelines.sources.base import Feed, RawFile, SeriesSource
from pipelines.sources.dated import read_dated_table
from pipelines.sources.json_text import is_json
from pipelines.sources.trends import exports, website
from pipelines.sources.trends.chaining import reconcile


def parse(file: RawFile) -> pd.DataFrame:
    return exports.parse(website.read_reply(file) if is_json(file) else read_dated_table(file))


SOURCE = SeriesSource(
    parse,
    usual_delay_days=1,
    feeds={"google_trends": Feed(website.Options, website.fetch)},
    reconcile=reconcile,
)
