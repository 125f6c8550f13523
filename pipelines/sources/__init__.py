"""The list of sources. Their modules load on demand, which keeps DAG parsing and `--help` quick."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

from models.errors import TocsinError

if TYPE_CHECKING:
    from pipelines.sources.base import SeriesSource, Source


class Listing(NamedTuple):
    """The product's DAG loads the source. With no `stale_after_days` it never goes stale."""

    what: str
    product: str
    stale_after_days: int | None


SOURCES = {
    "ili": Listing("illness counts", "influenza_forecast", 12),
    "weather": Listing("daily weather", "influenza_forecast", 10),
    "trends": Listing("Google Trends", "influenza_forecast", 16),
    "pageviews": Listing("Wikipedia pageviews", "influenza_forecast", 10),
    "news": Listing("news", "events", 30),
    "labels": Listing("labelled documents", "events", None),
    "corrections": Listing("corrections of events", "events", None),
    "wikipedia": Listing("Wikipedia revisions", "events", 30),
    "official": Listing("official totals", "events", None),
    "occurrences": Listing("occurrences", "maps", None),
    "reviews": Listing("reviewers' answers", "maps", None),
}


def sources_of(product: str) -> list[str]:
    return [name for name, listing in SOURCES.items() if listing.product == product]


def load_source(name: str) -> "Source":
    if name not in SOURCES:
        raise TocsinError(f"There is no source '{name}'. Choose from: {', '.join(SOURCES)}.")
    return import_module(f"{__name__}.{name}").SOURCE


def load_series(name: str) -> "SeriesSource":
    return cast("SeriesSource", load_source(name))
