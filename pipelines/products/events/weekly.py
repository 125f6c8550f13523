"""The week's last step: extract the new articles, merge all reports into events, and publish them."""

import logging

import pandas as pd
import sqlalchemy as sa

from models.text.merging import merge
from pipelines.clock import RunTime
from pipelines.digests import code_version, digest_of
from pipelines.home import Home
from pipelines.products.events import PRODUCT
from pipelines.products.events.corrections import corrected, read_corrections
from pipelines.products.events.extraction import Extractor, extract_missing, forget_other_extractors
from pipelines.products.events.inputs import known_articles
from pipelines.products.events.reports import joined, news_reports
from pipelines.products.wikipedia.reports import published_figures, wikipedia_reports
from pipelines.quality.health import failure_notes, freshness
from pipelines.warehouse import editions
from pipelines.warehouse.schema import event_report_rows, event_rows

log = logging.getLogger(__name__)


def publish(
    home: Home, time: RunTime, version: int, extractor: Extractor, run_id: str, setback: str | None = None
) -> int:
    """Publish the events of the news known by the cutoff and of Wikipedia's series. Returns the edition.

    `setback` is the note that the series could not be brought up to date.
    """
    silence_days = home.settings.events.silence_days
    articles = known_articles(home, time, run_id)
    # A backfill beside the weekly run could otherwise forget the extractions that this one is reading.
    with home.lock("extractions"):
        failed = extract_missing(home.warehouse, extractor, articles)
        forget_other_extractors(home.warehouse, extractor)
        with home.warehouse.reading() as connection:
            reports = news_reports(connection, extractor.digest, articles)
            corrections = read_corrections(connection, time.cutoff)
            notes = [*extractor.notes, *stale_notes(home, connection, time)]
            notes += failure_notes(connection, PRODUCT, run_id)
            figures, series_notes = published_figures(connection, time.as_of)
    notes += filter(None, [setback, series_notes])
    if failed:
        notes.append(f"{failed} of the articles could not be extracted; the run's log names them.")
    from_wikipedia = wikipedia_reports(figures, time.as_of, silence_days)
    events, reports = merge(corrected(joined(reports, from_wikipedia), corrections), time.as_of, silence_days)

    code = code_version("models/text", "pipelines/products/events")
    inputs = articles[["key", "digest", "known_at", "load_id"]]
    read = (inputs, from_wikipedia, *corrections)
    key = digest_of(str(time.as_of), *read, extractor.digest, str(failed), home.settings.events, code)
    edition = editions.Edition(
        PRODUCT, time.as_of, key, run_id, version, extractor.method, " ".join(notes), home.settings.simulated
    )
    results = {event_rows: events, event_report_rows: reports}
    publication = editions.publish(home.warehouse, edition, this_weeks_loads(events, reports), results)

    for note in notes:
        log.info("%s", note)
    statuses = events["status"].value_counts().reindex(["new", "updated", "earlier"], fill_value=0)
    log.info(
        "%s: %s as of %s: %s",
        publication.outcome,
        home.label("events"),
        time.as_of,
        ", ".join(f"{count:,} {status}" for status, count in statuses.items()),
    )
    return publication.edition_id


def stale_notes(home: Home, connection: sa.Connection, time: RunTime) -> list[str]:
    stale = freshness(home, connection, "news", time).query("is_stale")
    ends = [f"{row.variable} (ends {row.latest_date:%Y-%m-%d})" for row in stale.itertuples()]
    return [f"Stale news: {', '.join(ends)}."] if ends else []


def this_weeks_loads(events: pd.DataFrame, reports: pd.DataFrame) -> list[int]:
    """Each report names its own load. To list them all with every edition would grow without end."""
    current = events.loc[events["status"] != "earlier", "event_id"]
    return sorted(set(reports.loc[reports["event_id"].isin(current), "load_id"]))
