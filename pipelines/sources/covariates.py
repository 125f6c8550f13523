"""Covariates from a file whose source the user has not named."""

import pandas as pd

from pipelines.sources import pageviews, trends, weather
from pipelines.sources.base import RawFile
from pipelines.sources.dated import Dated, read_dated_table
from pipelines.sources.json_text import is_json
from pipelines.sources.trends import exports
from pipelines.sources.weather import hko
from pipelines.sources.weather.variables import variable_named


def parse_covariates(file: RawFile) -> pd.DataFrame:
    """Like `SeriesSource.parse`, for any weather, Trends or pageviews file, or any dated table of numbers."""
    if is_json(file):
        if b'"timelineData"' in file.body:
            return trends.parse(file)
        return pageviews.parse(file) if b'"items"' in file.body else weather.parse(file)
    table = read_dated_table(file)
    if hko.is_monthly_file(table):
        return hko.parse_monthly_file(table)
    if exports.is_export(table):
        return exports.parse(table)
    dated = Dated.of(table)
    others = {
        name: name.casefold() for name in dated.numeric_columns(exports.WORDS) if not variable_named(name)
    }
    parts = [weather.parse_table(table)] if any(map(variable_named, table.columns)) else []
    if others or not parts:
        # Search data labels a week by its first day. Taking that for the last would show a model the future.
        days = dated.period(default=7)
        parts.append(dated.facts(others, days, words=exports.WORDS, sundays_start_weeks=not parts))
    return pd.concat(parts, ignore_index=True)
