"""Templates, in which all text is escaped and only the page's own scripts may run."""

import re
import secrets
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from pipelines.products.bulletin import wording


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("pipelines.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    words = "day number amount chance counted country where capital illness".split()
    environment.filters |= {name: getattr(wording, name) for name in words} | {
        "web_address": web_address,
        "host": host,
    }
    return environment


def render(template: str, **values: Any) -> str:
    return templates().get_template(template).render(nonce=secrets.token_urlsafe(), **values)


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """With None for what is missing."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def web_address(url: str | None) -> str:
    """An article's address is a stranger's text, and may be a script."""
    return url if url and re.match(r"https?://", url, re.I) else ""


def host(url: str) -> str:
    return re.split(r"[/?#]", url.partition("//")[2])[0].rpartition("@")[2].removeprefix("www.")[:50]
