"""The whole bulletin."""

import datetime as dt
import logging
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from cachetools import TTLCache

from pipelines.home import Home
from pipelines.launch.services import mlflow_address
from pipelines.products.bulletin.outbox import summary
from pipelines.products.bulletin.rules import NEW_DISEASE
from pipelines.products.bulletin.week import Week
from pipelines.registry import Registry
from pipelines.sources import SOURCES
from pipelines.warehouse.exports import read_view
from pipelines.web.bulletin import sections
from pipelines.web.bulletin.changes import changes, doubts
from pipelines.web.rendering import records, render
from pipelines.web.visitors import Visitor

log = logging.getLogger(__name__)

DRAWN = TTLCache[tuple, dict](maxsize=20, ttl=600)
DRAWING = threading.Lock()  # Matplotlib's settings are global.
SAID_AMONG_DOUBTS = ["stale source", "failed source", "late run"]


def write_bulletin(home: Home, day: dt.date) -> Path:
    """A week has one file, which a replay of an earlier day in that week leaves alone."""
    path = home.path / "bulletins" / f"{day:%G-W%V}.html"
    path.parent.mkdir(exist_ok=True)
    existing = path.read_text(encoding="utf-8") if path.exists() else ""
    if not any(f'<time datetime="{day + dt.timedelta(days=n)}"' in existing for n in range(1, 7)):
        partial = path.with_suffix(".partial")
        partial.write_text(bulletin(home, day), encoding="utf-8")
        partial.replace(path)
    log.info("The bulletin: %s", path)
    return path


def bulletin(home: Home, day: dt.date, visitor: Visitor | None = None) -> str:
    """With no visitor it is the file, which anyone may be sent."""
    settings = home.settings
    with_farms = visitor.may_review if visitor else settings.bulletin.farm_details
    with home.warehouse.reading() as connection:
        week = Week(connection, day)
        parts = drawn_sections(home, week, with_farms, is_served=visitor is not None)
        failed = read_view(connection, "alerts", delivery="failed")
        page = {
            "changes": list(changes(week)),
            "doubts": doubts(week),
            "alerts": summary(standing_alerts(week), settings.alerts.farm_risk),
            "undelivered": records(failed[failed["as_of"] <= pd.Timestamp(day)].drop_duplicates("problem")),
            "sources": sections.sources(week),
            "timeless": {name for name in SOURCES if not settings.stale_after_days(name)},
            "champions": list(champions(home, week)),
            "weeks": earlier_weeks(week) if visitor else [],
        }
    names = {name: listing.what for name, listing in SOURCES.items()}
    shared = {
        "title": settings.bulletin.title,
        "simulated": settings.simulated,
        "visitor": visitor,
        "date": day,
    }
    return render("bulletin/page.html", parts=parts, source_names=names, **shared, **page)


def drawn_sections(home: Home, week: Week, with_farms: bool, is_served: bool) -> dict[str, Any]:
    """Fifty places take seconds to draw, so a server keeps them for its next visitor."""
    builders = {
        "influenza_forecast": lambda: sections.forecast(week),
        "events": lambda: sections.events(week),
        "wikipedia": lambda: sections.wikipedia(week),
        "maps": lambda: sections.maps(week, home.archive),
        "farms": lambda: sections.farms(week, with_farms),
    }
    published, parts = {row["product"]: row for row in records(week.publications.reset_index())}, {}
    with DRAWING:
        for name in (name for name in builders if name in published):
            key = (home.path, published[name]["edition_id"], week.day, with_farms and name == "farms")
            drawn = DRAWN.get(key) or builders[name]()
            if is_served:
                DRAWN.setdefault(key, drawn)
            parts[name] = published[name] | drawn
    return parts


def standing_alerts(week: Week) -> list[Any]:
    """The week's, without those on an event that has since been marked wrong."""
    alerts = week.between("alerts", "as_of", 6).sort_values("alert_id")
    is_withdrawn = (alerts["kind"] == NEW_DISEASE) & ~alerts["subject"].isin(week.events["event_id"])
    return list(alerts[~is_withdrawn & ~alerts["kind"].isin(SAID_AMONG_DOUBTS)].itertuples())


def champions(home: Home, week: Week) -> Iterator[dict[str, Any]]:
    """The versions behind this bulletin, which for an earlier week are not today's champions."""
    models = week.publications["model_version"].reindex(["influenza_forecast", "events", "farms"])
    versions = dict(zip(("forecast", "news", "farms"), models, strict=True))
    mapped = week.view("risk_map_files", "maps").dropna(subset="model")
    versions |= dict(zip(mapped["model"], mapped["model_version"], strict=True))
    versions |= {
        name.replace("niche", "validation", 1): number
        for name, number in zip(mapped["model"], mapped["scorer_version"], strict=True)
    }
    versions = {name: int(number) for name, number in versions.items() if pd.notna(number) and number > 0}
    if not versions:
        return
    registry, address = Registry(home), mlflow_address(home)
    for name, number in versions.items():
        for version in registry.client.search_model_versions(
            f"name = '{name}' AND version_number = {number}"
        ):
            experiment = registry.client.get_run(version.run_id).info.experiment_id
            url = f"{address}/#/experiments/{experiment}/runs/{version.run_id}"
            yield {"name": name, "version": number, "verdict": version.description, "url": url}


def earlier_weeks(week: Week) -> list[dt.date]:
    """The last day with a publication in each week, newest first."""
    days = week.every_publication["as_of"]
    return sorted(days.groupby(days.dt.strftime("%G-%V")).max().dt.date, reverse=True)
