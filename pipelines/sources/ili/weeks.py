"""Dates for the layouts that number their weeks in a calendar known to us."""

from typing import Literal

import pandas as pd
from epiweeks import Week

from pipelines.sources.dated import Dated
from pipelines.sources.tables import Table
from pipelines.sources.tables.cells import once_each


def by_week_number(
    table: Table, year: str, week: str, calendar: Literal["cdc", "iso"], places: pd.Series
) -> Dated:
    """Date each row by the last day of its week."""

    def last_day(written: str) -> pd.Timestamp:
        try:
            its_year, its_week = written.split(" week ")
            return pd.Timestamp(Week(int(its_year), int(its_week), calendar).enddate())
        except ValueError:
            return pd.NaT

    def as_text(header: str) -> pd.Series:
        column = table.require(header)
        numbers = table.numbers(column)
        return table.cells[column].mask(numbers.notna(), numbers.map("{:g}".format))

    written = as_text(year) + " week " + as_text(week)
    dates = once_each(written, lambda distinct: pd.to_datetime(distinct.map(last_day)).dt.as_unit("us"))
    return Dated(table, dates, written, places)
