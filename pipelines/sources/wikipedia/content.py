"""What is kept of a revision."""

import datetime as dt
import re
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator

from pipelines.sources.tables.table import tidy_name

MAX_REVISION_BYTES = 20_000_000
ENGLISH = "en.wikipedia.org"
WIKI = re.compile(r"\b([a-z]{2,3}(-[a-z]+)*|simple)\.wikipedia\.org")
HOST = re.compile(r"(?<=//)[a-z0-9.-]+")
SEPARATOR = "|"  # No title may hold it.
USER_LINK = re.compile(r"\[\[:?(user([ _]talk)?:|special:contrib\w*/)[^\]]*(\]\]|$)", re.I)
BY_USER = re.compile(
    r"\b((?:edit(?:s|\(s\))?|revision(?: \d+)?|version|vandalism) by) .+?(?= \(| to |[:;,.] |$)", re.I
)


class Given(NamedTuple):
    """A revision as a file gives it: unchecked fields of `Content`, and its text if that is there."""

    fields: dict[str, Any]
    text: str | None


class Content(BaseModel):
    """`page` is the page's id, else its title or its file's name. With no `pieces` the text was not given."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    wiki: str = ENGLISH
    page: str = Field(min_length=1, max_length=255)
    title: str = ""
    revision: Annotated[int, Field(gt=0, lt=2**53)] | None = None
    time: dt.datetime | None = None
    comment: str = ""
    tags: tuple[str, ...] = ()
    hidden: bool = False
    pieces: tuple[str, ...] | None = None

    @field_validator("page", "title")
    @classmethod
    def is_tidy(cls, name: str) -> str:
        return tidy_name(name.replace(SEPARATOR, " "))

    @field_validator("time")
    @classmethod
    def is_utc(cls, time: dt.datetime | None) -> dt.datetime | None:
        return time.astimezone(dt.UTC).replace(tzinfo=None) if time and time.tzinfo else time

    @property
    def article(self) -> str:
        return article_key(self.wiki, self.page)


def article_key(wiki: str, page: str | int) -> str:
    return f"{wiki}{SEPARATOR}{page}"


def wiki_in(name: str, address: str = "") -> str:
    """The host of the address that a file gives for its wiki, else the Wikipedia in its name."""
    found = HOST.search(address) or WIKI.search(name.replace("_", " "))
    return found[0] if found else ENGLISH


def without_users(comment: str) -> str:
    """The summary of a revert names both editors."""
    return BY_USER.sub(r"\1 someone", USER_LINK.sub("someone", comment))
