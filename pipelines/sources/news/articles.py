"""From the items that a feed lists to a file of whole articles."""

import datetime as dt
import json
import logging
import time
from dataclasses import replace
from typing import Any

from pydantic import Field

from models.errors import TocsinError
from models.text.documents import Document
from pipelines.digests import digest_of
from pipelines.sources.base import RawFile, Section, Visit
from pipelines.sources.documents import Entry, read_documents
from pipelines.sources.documents.entries import Item, entries_of
from pipelines.sources.documents.identity import url_key
from pipelines.sources.http import Client, PassingError
from pipelines.sources.news.browser import Browser

log = logging.getLogger(__name__)

NO_PAGE = "no_page"
"""The field that says why an article has only its summary."""
MOST_LOGGED = 3


class ArticleOptions(Section):
    max_articles: int = Field(default=200, ge=0, le=5000)
    max_minutes: float = Field(default=15, gt=0, le=45)


class OverBudget(TocsinError):
    """The page is left for the next visit."""


class Articles:
    """One visit's articles. An item is taken once, unless it changes or its page may yet be had."""

    def __init__(self, links: Client, options: ArticleOptions, visit: Visit) -> None:
        self.browser, self.options, self.visit = Browser(links), options, visit
        self.deadline = time.monotonic() + 60 * options.max_minutes
        self.requests = 0
        self.taken: dict[str, Any] = {}

    def file_of(self, name: str, items: list[Item], reply_sha256: str) -> RawFile | None:
        """Return the new items as JSON Lines, which name the archived replies that they were made from."""
        entries = entries_of(name, items)
        usable = [_named(e) for e in entries if not e.problem and (e.document.text or e.document.title)]
        if len(usable) < len(entries):
            log.warning("%s: left out %d unreadable or empty items", name, len(entries) - len(usable))
        articles = [
            self._article(item) | {"reply_sha256": reply_sha256} for item in usable if self._is_new(item)
        ]
        for article in [article for article in articles if NO_PAGE in article][:MOST_LOGGED]:
            log.warning("%s: kept the summary of %s. %s", name, article["url"], article[NO_PAGE])
        if not articles:
            log.info("%s: %d items, none of them new", name, len(entries))
            return None
        return RawFile(name, "".join(json.dumps(article) + "\n" for article in articles).encode())

    def settle(self) -> None:
        """Call this once the file is stored. A run that is killed before then takes its items again."""
        self.visit.memory.remember(self.taken)
        self.taken = {}

    def _is_new(self, entry: Entry) -> bool:
        return _item_key(entry) not in self.taken and not self.visit.memory.recall(_item_key(entry))

    def _article(self, entry: Entry) -> dict[str, Any]:
        item, is_final = entry.document, True
        fields = item.model_dump(mode="json", exclude={"text"}) | {"summary": item.text}
        if not item.date or item.date.year < 1900 or item.date > self.visit.today + dt.timedelta(days=1):
            fields["date"] = None
        if item.url and self.options.max_articles:
            try:
                fields |= self._from_page(item, fields["date"], entry.fields.get("updated", ""))
            except TocsinError as error:
                fields[NO_PAGE] = str(error)
                is_final = not isinstance(error, OverBudget | PassingError)
        if is_final:
            self.taken[_item_key(entry)] = True
        return fields

    def _from_page(self, item: Document, date: str | None, updated: str) -> dict[str, str]:
        """A link is followed again only if its item is dated after that day, or `updated` moves on."""
        key, memory = f"page {digest_of(url_key(item.url) or item.url)}", self.visit.memory
        note = memory.recall(key)
        if note is None or note["day"] < (date or "") or note.get("updated", "") < updated:
            if self.requests >= self.options.max_articles or time.monotonic() > self.deadline:
                raise OverBudget("This visit has reached max_articles or max_minutes.")
            self.requests += 1
            body = self.browser.get(item.url)
            day = max(str(self.visit.today), date or "")
            note = {"sha256": memory.archive.put(body), "day": day, "updated": updated}
            memory.remember({key: note})
        page = read_documents(RawFile("The page", memory.archive.get(note["sha256"])))
        if len(page) != 1 or page[0].problem:
            raise TocsinError("The page is not one readable article.")
        # A paywall or a cookie notice says less than the summary, which is then read in its place.
        found = page[0].document
        return {"text": found.text, "title": item.title or found.title, "page_sha256": note["sha256"]}


def _named(entry: Entry) -> Entry:
    """An item's place in a feed moves as others are added, so it cannot stand for a missing id."""
    item = entry.document
    if entry.given_id is not None or item.url:
        return entry
    return replace(entry, document=item.model_copy(update={"id": digest_of(item.title, item.text)}))


def _item_key(entry: Entry) -> str:
    return f"item {digest_of(entry.document, entry.fields.get('updated', ''))}"
