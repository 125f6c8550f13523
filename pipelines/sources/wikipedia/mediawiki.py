"""The feed of articles' histories. Each article has a bookmark of its own, by page id."""

import datetime as dt
import hashlib
import logging
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import sqlalchemy as sa
from pydantic import Field, field_validator, model_validator

from models.errors import TocsinError
from pipelines import clock
from pipelines.sources.base import RawFile, Section, Visit
from pipelines.sources.fetching import fetch_all
from pipelines.sources.http import Client
from pipelines.sources.wikipedia.api import AllowanceSpent, Api
from pipelines.sources.wikipedia.content import SEPARATOR, article_key, wiki_in
from pipelines.sources.wikipedia.replies import pages_of
from pipelines.warehouse.memory import Memory
from pipelines.warehouse.records import key_starts_with
from pipelines.warehouse.schema import loads, records

log = logging.getLogger(__name__)

HISTORY = {"prop": "revisions", "rvslots": "main", "rvdir": "newer", "rvlimit": "max"}
DETAILS = "ids|timestamp|sha1|comment|tags"
# A revision is mostly hidden, or tagged as reverted, within days.
LOOK_BACK = dt.timedelta(days=14)


class Options(Section):
    url: str = "https://en.wikipedia.org/w/api.php"
    articles: tuple[str, ...] = ()
    category: str | None = None
    history_from: dt.date = dt.date(2001, 1, 15)
    max_requests: int = Field(default=500, ge=4)
    max_minutes: float = Field(default=30, gt=0, le=50)
    pause_seconds: float = Field(default=6.5, ge=0, le=600)

    @field_validator("articles")
    @classmethod
    def are_titles(cls, titles: tuple[str, ...]) -> tuple[str, ...]:
        if any(SEPARATOR in title or "://" in title or not title.strip() for title in titles):
            raise ValueError('give each article by its title, such as "2026 Ebola epidemic"')
        return titles

    @model_validator(mode="after")
    def names_something(self) -> Self:
        if not self.articles and not self.category:
            raise ValueError("give articles, a category, or both")
        return self


class Wanted(NamedTuple):
    """A category lists its members with their ids."""

    title: str
    page: int | None = None

    def __str__(self) -> str:
        return self.title


def fetch(client: Client, options: Options, visit: Visit) -> Iterator[RawFile]:
    pause = 0 if client.has_contact else options.pause_seconds
    if pause:
        log.warning("Wikimedia allows callers with no `contact` 10 requests a minute. Set it in tocsin.toml.")
    api = Api(client, options.url, options.max_requests, options.max_minutes, pause)
    wiki = Wiki(api, options, visit.memory)
    return fetch_all(wiki.wanted(), wiki.files)


class Wiki:
    def __init__(self, api: Api, options: Options, memory: Memory) -> None:
        self.api, self.options, self.memory, self.name = api, options, memory, wiki_in(options.url)
        self.visited, self.is_spent = set[int](), False
        self.members = list[Wanted]()

    def wanted(self) -> Iterator[Wanted | str]:
        """The category, then the articles that have waited longest, so that a long one starves no other."""
        if category := self.options.category:
            yield f"Category:{category.removeprefix('Category:')}"
        listed = [*map(Wanted, self.options.articles), *self.members]
        yield from sorted(listed, key=lambda wanted: self.recall("turn", wanted) or "")

    def files(self, wanted: Wanted | str) -> Iterator[RawFile]:
        try:
            if isinstance(wanted, str):
                self.list_members(wanted)
            elif not self.is_spent:
                yield from self.take_turn(wanted)
        except AllowanceSpent:
            self.is_spent = True
            log.warning("Stopped at '%s' (max_requests or max_minutes). The next run goes on.", wanted)
        except (KeyError, IndexError, TypeError, AttributeError, ValueError) as error:
            raise TocsinError(f"The reply is not laid out as MediaWiki's are ({error!r}).") from error

    def list_members(self, category: str) -> None:
        for _, reply in self.api.replies(
            list="categorymembers", cmtitle=category, cmnamespace="0", cmlimit="max"
        ):
            self.members += [Wanted(m["title"], m["pageid"]) for m in reply["query"]["categorymembers"]]
        if not self.members:
            log.warning("%s has no articles in '%s'. Is the name spelt right?", self.name, category)

    def recall(self, what: str, wanted: Wanted) -> Any:
        return self.memory.recall(f"{what} {self.name} {wanted}")

    def remember(self, what: str, wanted: Wanted, note: Any) -> None:
        self.memory.remember({f"{what} {self.name} {wanted}": note})

    def take_turn(self, wanted: Wanted) -> Iterator[RawFile]:
        page = wanted.page or self.page_of(wanted)
        self.api.require_allowance()  # An article that cannot begin keeps its place in the queue.
        self.remember("turn", wanted, clock.now().isoformat())
        if page is None:
            log.warning("%s has no article '%s'. Check feeds.mediawiki.articles.", self.name, wanted)
        elif page not in self.visited:
            self.visited.add(page)
            yield from self.history(page, f"{self.name}: {wanted}")

    def page_of(self, wanted: Wanted) -> int | None:
        """A page keeps its id when it moves, and its old title may then go to another."""
        known = self.recall("page", wanted)
        page = (known and self.look_up(pageids=str(known))) or self.look_up(titles=wanted.title)
        self.remember("page", wanted, page)
        return page

    def look_up(self, **asked: str) -> int | None:
        _, reply = next(self.api.replies(prop="info", redirects="1", **asked))
        pages = pages_of(reply) if "pages" in reply["query"] else []
        return next((page["pageid"] for page in pages if "pageid" in page and "missing" not in page), None)

    def history(self, page: int, name: str) -> Iterator[RawFile]:
        """The revisions after the bookmark, then a second look at those before it, without their text."""
        article, first = article_key(self.name, page), f"{self.options.history_from}T00:00:00Z"
        terms = [first, self.retractions(article)]
        mark = self.memory.recall(f"bookmark {article}")
        last = mark["last"] if mark and mark["terms"] == terms else None
        asked, start = HISTORY | {"pageids": str(page)}, last or [first, 0]
        for body, reply in self.api.replies(**asked, rvprop=f"{DETAILS}|content", rvstart=start[0]):
            newest = max(([r["timestamp"], r["revid"]] for r in _revisions(reply)), default=start)
            if newest > start:
                yield RawFile(name, body)
                self.require_stored(body)
                self.memory.remember({f"bookmark {article}": {"last": newest, "terms": terms}})
        if last:
            since = max(first, f"{dt.datetime.fromisoformat(last[0]) - LOOK_BACK:%Y-%m-%dT%H:%M:%SZ}")
            replies = self.api.replies(**asked, rvprop=DETAILS, rvstart=since, rvend=last[0])
            yield from (RawFile(name, body) for body, reply in replies if _revisions(reply))

    def retractions(self, article: str) -> int:
        query = sa.select(sa.func.count(loads.c.id.distinct())).join_from(records, loads)
        own = (records.c.source == "wikipedia") & key_starts_with(article + SEPARATOR)
        with self.memory.warehouse.reading() as connection:
            return connection.execute(query.where(own, loads.c.status == "retracted")).scalar_one()

    def require_stored(self, body: bytes) -> None:
        """To go on past a refused reply would leave a gap for good."""
        query = sa.select(loads.c.id).filter_by(sha256=hashlib.sha256(body).hexdigest())
        with self.memory.warehouse.reading() as connection:
            if not connection.scalar(query.where(loads.c.status.in_(["stored", "retracted"]))):
                raise TocsinError("A reply was refused, so the later revisions wait for the next run.")


def _revisions(reply: dict[str, Any]) -> list[dict[str, Any]]:
    return pages_of(reply)[0].get("revisions", [])
