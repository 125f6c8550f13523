"""The list of sources. Their modules load on demand, which keeps DAG parsing and `--help` quick."""

from importlib import import_module
from typing import TYPE_CHECKING

from models.errors import TocsinError

if TYPE_CHECKING:
    from pipelines.sources.base import Source

SOURCES = {
    "ili": "illness counts",
    "weather": "daily weather",
    "trends": "Google Trends",
    "pageviews": "Wikipedia pageviews",
}


def load_source(name: str) -> "Source":
    if name not in SOURCES:
        raise TocsinError(f"There is no source '{name}'. Choose from: {', '.join(SOURCES)}.")
    return import_module(f"{__name__}.{name}").SOURCE
