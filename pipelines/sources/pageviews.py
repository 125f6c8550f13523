"""Daily views of Wikipedia articles."""

import datetime as dt
import logging
import re
from collections.abc import Iterator
from urllib.parse import quote

import pandas as pd
from pydantic import Field

from models.errors import TocsinError
from pipelines.sources.base import Feed, RawFile, Section, SeriesSource, Window
from pipelines.sources.dated import Dated, read_dated_table
from pipelines.sources.fetching import fetch_each, first_day
from pipelines.sources.http import Client, FetchError
from pipelines.sources.json_text import is_json, read_json
from pipelines.sources.tables import Table

OVERLAP_DAYS = 14
LOADING_TIME = pd.Timedelta(days=2)
_SPAN_IN_NAME = re.compile(r"_(\d{8})_(\d{8})\.json")
_PROJECT = re.compile(r"[a-z]{2,3}\.wikipedia")

log = logging.getLogger(__name__)


class Options(Section):
    url: str = "https://wikimedia.org/api/rest_v1/metrics/pageviews/per-article"
    project: str = Field(default="en.wikipedia", pattern=r"^[a-z0-9.-]+$")
    articles: tuple[str, ...] = Field(min_length=1)
    history_from: dt.date = dt.date(2015, 7, 1)


def fetch(client: Client, options: Options, window: Window) -> Iterator[RawFile]:
    start, end = first_day(window, options.history_from, OVERLAP_DAYS), window.today - dt.timedelta(days=1)

    def download(article: str) -> RawFile | None:
        title = quote(article.strip().replace(" ", "_"), safe="")
        path = f"{options.project}/all-access/user/{title}/daily/{start:%Y%m%d}00/{end:%Y%m%d}00"
        try:
            body = client.fetch(f"{options.url.rstrip('/')}/{path}")
        except FetchError as error:
            if error.status != 404:
                raise
            log.warning("Wikimedia has no views of '%s' since %s. Is the title spelt right?", article, start)
            return None
        return RawFile(f"pageviews_{options.project}_{title}_{start:%Y%m%d}_{end:%Y%m%d}.json", body)

    return fetch_each(options.articles, download)


def parse(file: RawFile) -> pd.DataFrame:
    if is_json(file):
        return _parse_reply(file)
    dated = Dated.of(read_dated_table(file))
    # The Pageviews Analysis tool does not write the project in its CSV, but the file's name may hold it.
    project = _PROJECT.search(file.name)
    variables = {
        column: (f"{project[0]}/" if project and not _PROJECT.match(column) else "")
        + column.replace(" ", "_")
        for column in dated.numeric_columns()
    }
    if dated.period(default=1) != 1:
        raise TocsinError(f"{file.name} holds weekly data. Pageviews are imported by the day.")
    return dated.facts(variables, days=1)


def _parse_reply(file: RawFile) -> pd.DataFrame:
    items = read_json(file, "items")["items"]
    try:
        rows = [(f"{it['project']}/{it['article']}", it["timestamp"][:8], it["views"]) for it in items]
        steps = {item.get("granularity", "daily") for item in items}
    except (KeyError, TypeError) as error:
        raise TocsinError(f"{file.name} is not laid out as a pageviews reply ({error!r}).") from error
    if steps != {"daily"}:
        found = f" Its granularity is {min(map(repr, steps - {'daily'}))[:40]}." if steps else ""
        raise TocsinError(f"{file.name} has no daily views in it.{found}")
    table = Table.from_frame(file.name, pd.DataFrame(rows, columns=["article", "date", "views"]))
    facts = Dated.of(table).facts({"views": table.names("article")}, days=1)
    zeros = [_omitted_days(file.name, article) for _, article in facts.groupby("variable")]
    return pd.concat([facts, *zeros]).sort_values(["variable", "date"], ignore_index=True)


def _omitted_days(name: str, facts: pd.DataFrame) -> pd.DataFrame:
    """The service leaves out days without views, but also the newest days until it has loaded them."""
    first, last = facts["date"].min(), facts["date"].max()
    if span := _SPAN_IN_NAME.search(name):
        start, end = pd.to_datetime(span.groups(), format="%Y%m%d", errors="coerce")
        first, last = start, max(min(last, end), end - LOADING_TIME)
    if pd.isna(first) or pd.isna(last):
        return facts.head(0)
    omitted = pd.date_range(first, last, unit="us").difference(facts["date"].dropna())
    return facts.iloc[[0] * len(omitted)].assign(date=omitted, value=0.0, problem="")


SOURCE = SeriesSource(parse, usual_delay_days=1, feeds={"wikimedia": Feed(Options, fetch)})
