"""The week's last step: publish every disease's reports, extent and map, and one review queue."""

import datetime as dt
import logging
from collections.abc import Mapping

import pandas as pd
import sqlalchemy as sa

from models.geography.borders import Borders
from models.validation.extent import extent_classes
from models.validation.reviews import review_scores
from models.validation.rule import STATEMENT
from models.validation.scorers import BASELINE
from pipelines import clock
from pipelines.clock import RunTime
from pipelines.digests import code_version, digest_of
from pipelines.home import Home
from pipelines.products.maps import PRODUCT, model_name
from pipelines.products.maps.inputs import known_answers
from pipelines.products.maps.outcome import Outcome
from pipelines.products.maps.plan import needs_model, why_no_map
from pipelines.products.maps.validation import checked_reports, review_queue, scored_reports
from pipelines.quality.health import failure_notes
from pipelines.sources.borders import home_borders
from pipelines.warehouse import editions, schema

log = logging.getLogger(__name__)

METHOD = "for each disease"
UNIT_COLUMNS = ["country", "unit", "suitability", "uncertainty", "suitable_share", "townspeople_at_risk"]
FAILED = "Its task failed in this run, so its scorer and any map are from an earlier one."
TABLES = (
    schema.occurrence_rows,
    schema.queue_rows,
    schema.reviewer_rows,
    schema.risk_rows,
    schema.influence_rows,
    schema.effect_rows,
    schema.map_rows,
)
Tables = dict[sa.Table, pd.DataFrame]


def publish(home: Home, time: RunTime, outcomes: Mapping[str, str], run_id: str) -> int:
    """`outcomes` has the hash from each disease's task that succeeded. Returns the edition."""
    reports, answers, borders = checked_reports(home, time), known_answers(home, time), home_borders(home)
    parts = [
        disease_tables(home, time, own, outcomes.get(str(disease)), borders)
        for disease, own in reports.groupby("disease")
    ]
    tables = {table: pd.concat([part[table] for part in parts]) for table in (parts[0] if parts else ())}
    scored = tables.get(schema.occurrence_rows, scored_reports(reports, BASELINE, {}))
    tables |= {schema.queue_rows: review_queue(scored), schema.reviewer_rows: review_scores(answers)[1]}
    # With no reports left, each table still has to end its earlier rows.
    tables = {table: editions.fitted(tables.get(table, pd.DataFrame()), table) for table in TABLES}
    key = digest_of(str(time.as_of), *tables.values(), code_version("pipelines/products/maps"))
    # A replay of today cannot have seen the rest of the day.
    maps = tables[schema.map_rows] = tables[schema.map_rows].assign(cutoff=min(time.cutoff, clock.now()))

    with home.warehouse.reading() as connection:
        notes = failure_notes(connection, PRODUCT, run_id)
    notes += [f"The task for {disease} failed." for disease in maps.dropna(subset="stale")["disease"]]
    if (maps["scorer"] == BASELINE).any():
        notes.append("The default rule scores the diseases that have too few reviews.")
    edition = editions.Edition(
        PRODUCT, time.as_of, key, run_id, 0, METHOD, " ".join(notes), home.settings.simulated
    )
    this_week = answers["known_at"] > time.cutoff - dt.timedelta(days=7)
    load_ids = {*reports.loc[reports["source"] == "occurrences", "load_id"], *answers["load_id"][this_week]}
    publication = editions.publish(home.warehouse, edition, sorted(load_ids), tables)
    if publication.is_current and outcomes:
        crown(home, maps)
    log_summary(home, edition, publication, tables)
    return publication.edition_id


def disease_tables(
    home: Home, time: RunTime, reports: pd.DataFrame, sha256: str | None, borders: Borders
) -> Tables:
    disease, ruled = reports["disease"].iloc[0], scored_reports(reports, BASELINE, {})
    has_failed = sha256 is None and needs_model(home, time, ruled)
    if has_failed:
        sha256 = last_outcome(home, time, disease)
    if sha256:
        outcome = Outcome.model_validate_json(home.archive.get(sha256))
    else:
        outcome = Outcome(message=why_no_map(home, ruled))
    scored = scored_reports(reports, outcome.scorer, outcome.scores)
    extent = extent_classes(scored, borders, time.as_of)
    summary = outcome.model_dump(include=set(schema.map_rows.c.keys())) | {
        "outcome": sha256,
        "stale": FAILED if has_failed else None,
        "message": f"{outcome.message} {STATEMENT if outcome.scorer == BASELINE else ''}".strip(),
    }
    tables = {
        schema.occurrence_rows: scored,
        schema.risk_rows: extent.merge(pd.DataFrame(outcome.units, columns=UNIT_COLUMNS), how="left"),
        schema.influence_rows: pd.DataFrame(outcome.influence),
        schema.effect_rows: pd.DataFrame(outcome.effects),
        schema.map_rows: pd.DataFrame([summary]),
    }
    return {table: rows.assign(disease=disease) for table, rows in tables.items()}


def last_outcome(home: Home, time: RunTime, disease: str) -> str | None:
    with home.warehouse.reading() as connection:
        edition = editions.shown_by(connection, PRODUCT, time.as_of)
        query = sa.select(schema.map_rows.c.outcome).filter_by(disease=disease)
        return connection.scalar(query.filter_by(edition_id=edition.id)) if edition else None


def crown(home: Home, maps: pd.DataFrame) -> None:
    """The champions are the versions behind the current edition, even when a retraction brings one back."""
    from pipelines.registry import Registry  # Slow to import, and a week with no model never needs it.

    registry = Registry(home)
    reigning = {(version.name, int(version.version)) for version in registry.champions()}
    for kind, column in ("validation", "scorer_version"), ("niche", "model_version"):
        for disease, number in maps.set_index("disease")[column].dropna().items():
            if (wanted := (model_name(kind, disease), int(number))) not in reigning:
                registry.crown(registry.version(*wanted))


def log_summary(
    home: Home, edition: editions.Edition, publication: editions.Publication, tables: Tables
) -> None:
    maps, statuses = tables[schema.map_rows], tables[schema.occurrence_rows]["status"].value_counts()
    for row in maps.dropna(subset="outcome").itertuples():
        log.info("%s: %s reports in the map. %s", row.disease, f"{row.reports_used:,}", row.message)
    if edition.notes:
        log.info("%s", edition.notes)
    log.info(
        "%s: %s as of %s: %s of %s diseases have one. Reports: %s; %s in the review queue",
        publication.outcome,
        home.label("risk maps"),
        edition.as_of,
        maps["geotiff"].count(),
        len(maps),
        ", ".join(f"{count:,} {status}" for status, count in statuses.items()) or "none",
        f"{len(tables[schema.queue_rows]):,}",
    )
