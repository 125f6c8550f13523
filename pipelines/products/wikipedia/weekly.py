"""Publishing the week's series, from the changes that have been stored."""

import logging

import pandas as pd
import sqlalchemy as sa

from pipelines.clock import RunTime
from pipelines.digests import code_version, digest_of
from pipelines.home import Home
from pipelines.products.wikipedia import PRODUCT
from pipelines.products.wikipedia.changes import forget_other_models, stored_edits
from pipelines.products.wikipedia.inputs import article_keys, official_totals, read_article
from pipelines.products.wikipedia.model import Model
from pipelines.products.wikipedia.series import Results, joined, results_of
from pipelines.warehouse import editions
from pipelines.warehouse.pieces import stored_texts
from pipelines.warehouse.schema import series_daily_rows, series_error_rows, series_rows

log = logging.getLogger(__name__)

TABLES = (series_rows, series_daily_rows, series_error_rows)
METHOD = "revisions"


def publish(home: Home, time: RunTime, model: Model, run_id: str) -> int:
    """Publish the series of the revisions known by the cutoff. Returns the edition."""
    with home.warehouse.reading() as connection:
        official = official_totals(connection, time)
        results, notes = _read_results(connection, time, model, official)
    parts = joined(results) if results else [pd.DataFrame()] * len(TABLES)
    tables = {table: editions.fitted(rows, table) for table, rows in zip(TABLES, parts, strict=True)}
    figures, errors = tables[series_rows], tables[series_error_rows]

    code = code_version("pipelines/products/wikipedia")
    key = digest_of(str(time.as_of), *tables.values(), model.digest, code)
    edition = editions.Edition(
        PRODUCT, time.as_of, key, run_id, model.version, METHOD, " ".join(notes), home.settings.simulated
    )
    # Each figure names the load of its own revision.
    compared = official.loc[official["location"].isin(errors["place"]), "load_id"]
    publication = editions.publish(home.warehouse, edition, sorted(set(compared)), tables)
    forget_other_models(home.warehouse, model.digest)

    for note in notes:
        log.warning("%s", note)
    log.info(
        "%s: %s as of %s: %s current figures and %s others, from %s of Wikipedia's articles",
        publication.outcome,
        home.label("outbreak series"),
        time.as_of,
        *(
            f"{count:,}"
            for count in ((figures["flag"] == "").sum(), (figures["flag"] != "").sum(), len(results))
        ),
    )
    return publication.edition_id


def _read_results(
    connection: sa.Connection, time: RunTime, model: Model, official: pd.DataFrame
) -> tuple[list[Results], list[str]]:
    """An article whose task failed is published as far as it was read."""
    results, notes, texts = [], [], stored_texts(connection)
    for key in article_keys(connection, time):
        article = read_article(connection, key, time)
        edits = stored_edits(connection, model.digest, article)
        if unread := len(article.held) - len(edits):
            notes.append(f"The last {unread:,} of the revisions of '{article.name}' could not be read.")
        results.append(results_of(article, edits, texts, model.reader, official))
    return results, notes
