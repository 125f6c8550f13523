"""An article's revisions in order, each with what the newest word on it says."""

import datetime as dt
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from urllib.parse import quote

from models.wikipedia.revisions import Revision
from pipelines.sources.wikipedia.content import Content
from pipelines.warehouse.pieces import Texts


class Held(NamedTuple):
    """A revision, with when and from which load its text was known."""

    content: Content
    known_at: dt.datetime
    load_id: int

    def revision(self, texts: Texts | None = None) -> Revision:
        own = self.content
        text = texts.read(own.pieces) if texts and own.pieces is not None else None
        return Revision(own.revision, own.time, text, own.comment, own.tags)

    def revised(self, later: Held) -> Held:
        """A file that leaves out the text or the tags does not take them away. One that hides it does."""
        old, new = self.content, later.content
        kept = {name: getattr(old, name) for name in ("time", "comment", "tags") if not getattr(new, name)}
        if not new.hidden and new.pieces in (None, old.pieces):
            return self._replace(content=new.model_copy(update=kept | {"pieces": old.pieces}))
        return later._replace(content=new.model_copy(update=kept))


@dataclass(frozen=True)
class Article:
    held: list[Held]

    @classmethod
    def of(cls, versions: Iterable[tuple[str, dict[str, Any], dt.datetime, int]]) -> Self:
        """Take the key, content, `known_at` and load of each version of each revision, oldest first."""
        by_key: dict[str, Held] = {}
        for key, content, known_at, load_id in versions:
            held = Held(Content.model_validate(content), known_at, load_id)
            by_key[key] = by_key[key].revised(held) if key in by_key else held
        return cls(
            sorted(by_key.values(), key=lambda h: (h.content.time or h.known_at, h.content.revision or 0))
        )

    @property
    def newest(self) -> Content:
        """A move adds a revision, so this has the title of today."""
        return self.held[-1].content

    @property
    def name(self) -> str:
        return self.newest.title or self.newest.page

    @property
    def today(self) -> dt.date:
        """For revisions with no time. The day of the run would move their figures on each week."""
        return self.held[-1].known_at.date()

    def revisions(self, texts: Texts) -> Iterator[Revision]:
        return (held.revision(texts) for held in self.held)

    def url(self, revision: int | None) -> str | None:
        own = self.newest
        if revision:
            return f"https://{own.wiki}/w/index.php?oldid={revision}"
        return f"https://{own.wiki}/wiki/{quote(own.title.replace(' ', '_'))}" if own.title else None
