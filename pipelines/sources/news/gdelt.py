"""GDELT's search of the world's online news, which gives headlines and links."""

import datetime as dt
import logging
import re
import time
from collections.abc import Iterator

from pydantic import Field

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Visit
from pipelines.sources.documents.entries import Item
from pipelines.sources.documents.json_files import read_json
from pipelines.sources.http import Client
from pipelines.sources.news.articles import ArticleOptions, Articles

log = logging.getLogger(__name__)

PAGE_SIZE = 250
SHORTEST_SPAN = dt.timedelta(minutes=30)
_ESCAPE = re.compile(rb'(\\["\\/bfnrtu])|\\')


class Options(ArticleOptions):
    url: str = "https://api.gdeltproject.org/api/v2/doc/doc"
    query: str = Field(
        default='outbreak (cholera OR measles OR ebola OR mpox OR dengue OR "bird flu") sourcelang:english',
        min_length=1,
    )
    days: int = Field(default=7, ge=1, le=90)
    max_requests: int = Field(default=20, ge=1, le=100)
    pause_seconds: float = Field(default=6, ge=0, le=600)


def fetch(client: Client, options: Options, visit: Visit) -> Iterator[RawFile]:
    """There is no paging, so a span that fills a reply is asked for again in halves, the newer first."""
    first_day = max(visit.since or dt.date.min, visit.today - dt.timedelta(days=options.days))
    midnight = dt.datetime.combine(visit.today, dt.time())
    spans = [(dt.datetime.combine(min(first_day, visit.today), dt.time()), midnight + dt.timedelta(days=1))]
    with client.for_links() as links:
        articles = Articles(links, options, visit)
        for request in range(options.max_requests):
            time.sleep(options.pause_seconds if request else 0)
            start, end = spans.pop()
            body = client.fetch(options.url, _parameters(options.query, start, end))
            sha256 = visit.memory.archive.put(body)
            items = _items(body)
            if file := articles.file_of("GDELT", items, sha256):
                yield file
                articles.settle()
            if len(items) >= PAGE_SIZE and end - start > SHORTEST_SPAN:
                middle = start + (end - start) / 2
                spans += [(start, middle), (middle, end)]
            if not spans:
                return
    log.warning("GDELT has more articles than max_requests can list. Narrow the query, or raise that.")


def _parameters(query: str, start: dt.datetime, end: dt.datetime) -> dict[str, str]:
    span = {"startdatetime": f"{start:%Y%m%d%H%M%S}", "enddatetime": f"{end:%Y%m%d%H%M%S}"}
    return {"query": query, "mode": "artlist", "format": "json", "maxrecords": str(PAGE_SIZE), **span}


def _items(body: bytes) -> list[Item]:
    if re.fullmatch(rb"\s*(\{\s*\})?\s*", body):
        return []
    if not body.lstrip().startswith(b"{"):
        raise TocsinError(f"GDELT says: {' '.join(body[:200].decode(errors='replace').split())}")
    # Its JSON can hold backslashes that escape nothing.
    return read_json(RawFile("GDELT's reply", _ESCAPE.sub(rb"\1", body)))
