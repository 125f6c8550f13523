"""Downloading FluNet and FluID from the WHO's xMart service."""

import datetime as dt
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Section, Window
from pipelines.sources.fetching import fetch_each, first_day
from pipelines.sources.http import Client
from pipelines.sources.ili.flunet import read_records

OVERLAP_DAYS = 365
_VIEWS = {"flunet": "VIW_FNT", "fluid": "VIW_FID_EPI"}


class Options(Section):
    url: str = "https://xmart-api-public.who.int/FLUMART"
    countries: tuple[Annotated[str, Field(pattern=r"^[A-Z0-9]{3}$")], ...] = Field(min_length=1)
    datasets: tuple[Literal["flunet", "fluid"], ...] = Field(("flunet", "fluid"), min_length=1)
    history_from: dt.date = dt.date(2010, 1, 1)
    years_per_page: int = Field(default=5, ge=1, le=50)


class _Page(NamedTuple):
    dataset: str
    country: str
    first_year: int
    last_year: int

    def __str__(self) -> str:
        return "_".join(map(str, self))


def fetch(client: Client, options: Options, window: Window) -> Iterator[RawFile]:
    """Pages are whole years, because a page of so many rows could split the reports of one week."""
    start = first_day(window, options.history_from, OVERLAP_DAYS).isocalendar().year
    pages = [
        _Page(dataset, country, year, year + options.years_per_page - 1)
        for country in options.countries
        for dataset in options.datasets
        for year in range(start, window.today.isocalendar().year + 1, options.years_per_page)
    ]
    reporting = set()

    def download(page: _Page) -> RawFile | None:
        years = f"ISO_YEAR ge {page.first_year} and ISO_YEAR le {page.last_year}"
        query = {"$filter": f"COUNTRY_CODE eq '{page.country}' and {years}", "$count": "true"}
        file = RawFile(
            f"{page}.json", client.fetch(f"{options.url.rstrip('/')}/{_VIEWS[page.dataset]}", query)
        )
        if _is_empty(file):
            return None
        reporting.add(page.country)
        return file

    yield from fetch_each(pages, download)
    # Later on, a country that falls silent shows as stale.
    if window.since is None and (silent := [code for code in options.countries if code not in reporting]):
        raise TocsinError(f"The WHO has no rows for {', '.join(silent)} since {start}. Is the code right?")


def _is_empty(file: RawFile) -> bool:
    try:
        return not read_records(file)
    except TocsinError:  # Loading the file archives it, and reports what is wrong with it.
        return False
