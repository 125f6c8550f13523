"""Any list of RSS and Atom feeds."""

from collections.abc import Iterator

import httpx
from pydantic import Field, HttpUrl

from pipelines.digests import digest_of
from pipelines.sources.base import RawFile, Visit
from pipelines.sources.documents.syndication import read_feed
from pipelines.sources.fetching import fetch_each
from pipelines.sources.http import Client
from pipelines.sources.news.articles import ArticleOptions, Articles


class Options(ArticleOptions):
    urls: tuple[HttpUrl, ...] = Field(min_length=1)


def feed_name(url: httpx.URL) -> str:
    """A query may hold a key, so it is not shown, but it still tells two feeds apart."""
    name = f"{url.netloc.decode()}{url.path}".rstrip("/")
    return f"{name} ({digest_of(url.query)[:6]})" if url.query else name


def fetch(client: Client, options: Options, visit: Visit) -> Iterator[RawFile]:
    urls = {feed_name(url): url for url in (httpx.URL(str(url)) for url in options.urls)}
    with client.for_links() as links:
        articles = Articles(links, options, visit)

        def download(name: str) -> RawFile | None:
            body = client.fetch(str(urls[name]))
            sha256 = visit.memory.archive.put(body)
            # The feed's password or key must not end up in an article's address.
            address = str(urls[name].copy_with(userinfo=b"", query=None))
            return articles.file_of(name, read_feed(RawFile("The reply", body), address), sha256)

        for file in fetch_each(urls, download):
            yield file
            articles.settle()
