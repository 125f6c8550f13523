"""The endpoints behind the Google Trends website. They are unsupported, and Google blocks scripts freely."""

import datetime as dt
import json
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

import pandas as pd
from pydantic import Field

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Section, Window
from pipelines.sources.fetching import fetch_each, first_day
from pipelines.sources.http import Client, FetchError
from pipelines.sources.json_text import read_json
from pipelines.sources.tables import Table

# Google answers in weeks for a span from 270 to 1,900 days.
HISTORY = dt.timedelta(weeks=260)
OVERLAP_DAYS = 728
_NAME = re.compile(r"google-trends_(?P<geo>[^_]+)_(?P<term>.+)\.json")
_LOCALE = {"hl": "en-US", "tz": "0"}


class Options(Section):
    url: str = "https://trends.google.com/trends"
    terms: tuple[str, ...] = Field(min_length=1)
    geo: str = Field(default="", pattern=r"^([A-Z]{2}(-[A-Z0-9]+)*)?$")


class _BlockedError(Exception):
    """Not a TocsinError, so that the other terms are not tried."""


def fetch(client: Client, options: Options, window: Window) -> Iterator[RawFile]:
    """Ask for one term at a time, since beside a busy term a rare one is rounded to nothing."""
    span = f"{first_day(window, window.today - HISTORY, OVERLAP_DAYS)} {window.today}"
    base = options.url.rstrip("/")

    def request(path: str, query: dict[str, str], method: str = "GET") -> bytes:
        try:
            body = client.fetch(f"{base}/{path}", _LOCALE | query, method=method, retry=False)
        except FetchError as error:
            if error.status in (403, 429):
                raise _BlockedError(error) from error
            raise
        if path.startswith("api") and body.lstrip().startswith(b"<"):
            raise _BlockedError(f"{base.rpartition('@')[2]} sent a web page in place of data.")
        return body

    def download(term: str) -> RawFile:
        item = {"keyword": term, "geo": options.geo, "time": span}
        question = json.dumps({"comparisonItem": [item], "category": 0, "property": ""})
        widget = _timeline_widget(request("api/explore", {"req": question}, "POST"))
        name = f"google-trends_{options.geo or 'Worldwide'}_{quote(term, safe='')}.json"
        return RawFile(name, request("api/widgetdata/multiline", widget))

    try:
        request("explore", {"geo": options.geo})  # Sets the cookie that the other requests need.
        yield from fetch_each(options.terms, download)
    except _BlockedError as error:
        raise TocsinError(
            f"Google Trends is blocking this download. {error} "
            "Try again in an hour, or export the CSV from the website and import it."
        ) from error


def _timeline_widget(body: bytes) -> dict[str, str]:
    widgets = read_json(RawFile("The reply of Google Trends", body), "widgets")["widgets"]
    try:
        widget = next(widget for widget in widgets if widget["id"] == "TIMESERIES")
        return {"req": json.dumps(widget["request"]), "token": widget["token"]}
    except (StopIteration, KeyError, TypeError) as error:
        raise TocsinError("The reply of Google Trends offers no timeline.") from error


def read_reply(file: RawFile) -> Table:
    """Lay a timeline out as the classic export is, without its unfinished week."""
    reply, name = read_json(file, "default"), _NAME.search(file.name)
    if name is None:
        raise TocsinError(f"{file.name} does not say which term it is about. Import the website's CSV.")
    try:
        weeks = [
            (dt.datetime.fromtimestamp(int(point["time"]), dt.UTC).date().isoformat(), _interest(point))
            for point in reply["default"]["timelineData"]
            if not point.get("isPartial")
        ]
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise TocsinError(f"{file.name} is not laid out as a Trends timeline ({error!r}).") from error
    term = unquote(name["term"])
    if not weeks:
        raise TocsinError(f"Google Trends has too few searches for '{term}' to report ({file.name}).")
    return Table.from_frame(file.name, pd.DataFrame(weeks, columns=["Week", f"{term}: ({name['geo']})"]))


def _interest(point: dict[str, list[object]]) -> str:
    return "<1" if point.get("formattedValue", [""])[0] == "<1" else str(point["value"][0])
