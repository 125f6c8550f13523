"""The list of sources. Their modules load on demand, which keeps DAG parsing and `--help` quick."""

import pkgutil
from typing import TYPE_CHECKING, NamedTuple, cast

from models.errors import TocsinError

if TYPE_CHECKING:
    from pipelines.sources.base import SeriesSource, Source


class Listing(NamedTuple):
    """The product's DAG loads the source. With no `stale_after_days` it never goes stale.

    `address` says where it is defined, unless that is `SOURCE` in the module of its name.
    """

    what: str
    product: str
    stale_after_days: int | None
    address: str | None = None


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
    "farms": Listing("farms", "farms", None, "farms.definitions:FARMS"),
    "farm-cases": Listing("farm cases", "farms", None, "farms.definitions:CASES"),
    "visits": Listing("vehicle visits", "farms", 3, "farms.definitions:VISITS"),
    "moves": Listing("animal moves", "farms", 14, "farms.definitions:MOVES"),
    "stocking": Listing("stocking periods", "farms", None, "farms.definitions:STOCKING"),
    "culls": Listing("culls", "farms", None, "farms.definitions:CULLS"),
}


def sources_of(product: str) -> list[str]:
    return [name for name, listing in SOURCES.items() if listing.product == product]


def load_source(name: str) -> Source:
    if name not in SOURCES:
        raise TocsinError(f"There is no source '{name}'. Choose from: {', '.join(SOURCES)}.")
    address = SOURCES[name].address or f"{name}:SOURCE"
    return pkgutil.resolve_name(f"{__name__}.{address}")


def load_series(name: str) -> SeriesSource:
    return cast("SeriesSource", load_source(name))
