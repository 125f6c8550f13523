"""The reports and answers that were known at a cutoff."""

from urllib.parse import urlsplit

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from models.text.vocabulary import Vocabulary
from pipelines.clock import RunTime
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.outcomes import NothingToDo
from pipelines.products import events
from pipelines.products.maps import PRODUCT
from pipelines.products.maps.moves import last_moves
from pipelines.quality.health import failures
from pipelines.sources.occurrences import FIELDS
from pipelines.sources.occurrences.columns import middle_days
from pipelines.sources.occurrences.names import disease_name
from pipelines.warehouse.database import read_frame
from pipelines.warehouse.editions import carried_in, shown_by
from pipelines.warehouse.records import read_contents, read_current, statements
from pipelines.warehouse.schema import event_report_rows, loads, records

TYPES = {
    **dict.fromkeys(["report_id", *FIELDS, "source"], "str"),
    **dict.fromkeys(["date", "arrived_at"], "datetime64[us]"),
    **dict.fromkeys(["longitude", "latitude"], "float64"),
    "trusted": "bool",
    "load_id": "int64",
}


def known_reports(home: Home, time: RunTime) -> pd.DataFrame:
    """Trusted reports come first and then the oldest, since of two that repeat each other the first stays."""
    with home.warehouse.reading() as connection:
        parts = [imported_reports(connection, time), event_reports(connection, time)]
    reports = pd.concat([part.reindex(columns=list(TYPES)).astype(TYPES) for part in parts])
    vocabulary = Vocabulary(home.settings.news.diseases)
    names = {name: disease_name(name, vocabulary) for name in reports["disease"].unique()}
    reports["disease"] = reports["disease"].map(names).astype("str")
    if (wanted := home.settings.maps.diseases) is not None:
        reports = reports[reports["disease"].isin([disease_name(name, vocabulary) for name in wanted])]
    reports = reports.sort_values(["trusted", "arrived_at", "report_id"], ascending=[False, True, True])
    return reports.drop_duplicates("report_id", ignore_index=True)


def require_reports(home: Home, time: RunTime, run_id: str) -> None:
    """None at all is an answer too, once every report has been retracted."""
    if len(known_reports(home, time)):
        return
    with home.warehouse.reading() as connection:
        if shown_by(connection, PRODUCT, time.as_of):
            return
        if failures(connection, "occurrences", run_id):
            raise TocsinError("Loading occurrences failed, and there is nothing earlier to go on with.")
    raise NothingToDo(f"No located report was known by {time.as_of}: import occurrences, or news.")


def imported_reports(connection: sa.Connection, time: RunTime) -> pd.DataFrame:
    current = read_current(connection, "occurrences", time.cutoff)
    reports = pd.DataFrame(read_contents(connection, current["digest"]), columns=FIELDS)
    moved_at = last_moves(connection, time.cutoff).reindex(current["key"]).set_axis(current.index)
    return reports.assign(
        report_id=current["key"],
        date=middle_days(reports["date"].astype("str"), current["known_at"]),
        source="occurrences",
        arrived_at=moved_at.fillna(current["first_known_at"]),
        load_id=current["load_id"],
    )


def event_reports(connection: sa.Connection, time: RunTime) -> pd.DataFrame:
    edition, rows = shown_by(connection, events.PRODUCT, time.as_of), event_report_rows.c
    if edition is None:
        return pd.DataFrame()
    of_article = (records.c.source == "news") & (records.c.key == rows.document)
    first_known = sa.select(sa.func.min(records.c.known_at)).where(of_article).scalar_subquery()
    query = (
        carried_in(event_report_rows, edition.id)
        .join(loads)
        .add_columns(sa.func.coalesce(first_known, loads.c.known_from).label("arrived_at"))
        .where(~rows.is_copy, rows.disease.is_not(None), rows.latitude.is_not(None))
    )
    reports = read_frame(connection, query.order_by(rows.date, rows.event_id, rows.position))
    # An article keeps its reports' ids when it is edited, but one Wikipedia page reports on many dates.
    day = reports["date"].astype("str").where(reports["source"] != "news")
    names = reports[["document", "disease", "country", "place"]].assign(day=day).fillna("")
    return reports.assign(
        report_id=["n-" + digest_of(*name)[:12] for name in names.itertuples(index=False)],
        date=reports[["event_date", "date"]].min(axis=1),
        feed=reports["url"].fillna("").map(publisher).replace("", None).fillna(reports["source"]),
        trusted=False,
    )


def publisher(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def known_answers(home: Home, time: RunTime) -> pd.DataFrame:
    """Return `report, reviewer, answer, known_at, load_id`, without answers from before a report moved."""
    with home.warehouse.reading() as connection:
        current = read_current(connection, "reviews", time.cutoff)
        contents = list(read_contents(connection, current["digest"]))
        # An answer that is given again makes no new version.
        stated = read_frame(connection, statements("reviews").where(records.c.known_at <= time.cutoff))
        moves = last_moves(connection, time.cutoff)
    answers = pd.DataFrame(contents, columns=["report_id", "reviewer", "answer"], dtype="str")
    last_given = stated.groupby("key")["known_at"].max().reindex(current["key"]).to_numpy()
    is_outdated = last_given < moves.reindex(answers["report_id"]).to_numpy()
    answers = answers.rename(columns={"report_id": "report"}).join(current[["known_at", "load_id"]])
    return answers[~is_outdated]
