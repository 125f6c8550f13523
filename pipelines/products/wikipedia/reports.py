"""The reports that Wikipedia's running totals give, ready for merging with those of the news."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd
import sqlalchemy as sa

from models.text.merging import COLUMN_TYPES
from models.text.vocabulary import Vocabulary
from models.wikipedia.revisions import ORIGINS
from pipelines.products.events.reports import PASSED_THROUGH
from pipelines.products.wikipedia import PRODUCT, SOURCE
from pipelines.warehouse.database import read_frame
from pipelines.warehouse.editions import carried_in, shown_by
from pipelines.warehouse.schema import series_rows

BOUNDS = {"≥": "at least ", "~": "about "}
AN_OUTBREAK = re.compile("outbreak|epidemic|pandemic", re.I)
# Reports this recent are all kept, and older ones about this far apart.
SPACING = pd.Timedelta(days=28)
PLACE = ["article_key", "place"]


def published_figures(connection: sa.Connection, as_of: dt.date) -> tuple[pd.DataFrame, str]:
    """Return the located running totals of the newest edition by this date, and its notes."""
    edition = shown_by(connection, PRODUCT, as_of)
    rows = carried_in(series_rows, edition.id if edition else 0)
    totals = rows.where(series_rows.c.basis == "cumulative", series_rows.c.precision.is_not(None))
    return read_frame(connection, totals), edition.notes if edition else ""


def wikipedia_reports(figures: pd.DataFrame, as_of: dt.date, silence_days: int) -> pd.DataFrame:
    silence = pd.Timedelta(days=silence_days)
    figures = figures[figures["disease"].notna() | figures["article"].str.contains(AN_OUTBREAK)]
    figures = _with_beginnings(figures, silence).query("flag == '' and value > 0")
    figures = figures.assign(rank=figures["origin"].map(ORIGINS.index).astype(int))
    figures = figures[figures["date"] <= pd.Timestamp(as_of)].sort_values(["date", "rank", *PLACE, "measure"])
    figures = _one_article_a_day(_most_trusted(figures[_is_timely(figures, silence)]))
    vocabulary, rows = Vocabulary(), []
    for story, (_, article) in enumerate(figures.groupby("article_key")):
        named = vocabulary.resolve(article["article"].iloc[0])
        shared = {"story": story, "subtype": named and named.subtype}
        for _, own in article.groupby("place"):
            days = _thinned(own, pd.Timestamp(as_of), min(SPACING, silence))
            rows += [_report(day) | shared for _, day in own[own["date"].isin(list(days))].groupby("date")]
    return pd.DataFrame(rows, columns=[*COLUMN_TYPES, *PASSED_THROUGH]).astype(COLUMN_TYPES | PASSED_THROUGH)


def _with_beginnings(figures: pd.DataFrame, silence: pd.Timedelta) -> pd.DataFrame:
    """An outbreak is as old as the article's first word on the place, or as figures from long before that."""
    firsts = figures.groupby(PLACE)[["known_at", "load_id"]].transform("min")
    began = figures["date"].where(figures["flag"] == "").groupby([figures[name] for name in PLACE])
    first_known_at = firsts["known_at"].clip(upper=began.transform("min") + silence)
    return figures.assign(first_known_at=first_known_at, arrival=firsts["load_id"])


def _is_timely(figures: pd.DataFrame, silence: pd.Timedelta) -> pd.Series:
    """A figure with no date has that of its edit. Long after the last one, it only corrects the past."""
    last: dict[str, pd.Timestamp] = {}
    timely = []
    for row in figures.itertuples():
        is_of_its_edit = pd.notna(row.revised_at) and row.date == row.revised_at.normalize()
        timely.append(not is_of_its_edit or row.date - last.get(row.article_key, row.date) <= silence)
        if timely[-1]:
            last[row.article_key] = row.date
    return pd.Series(timely, figures.index, bool)


def _most_trusted(figures: pd.DataFrame) -> pd.DataFrame:
    """A lesser origin counts only before a better one begins, after it ends, and in its long gaps."""
    series = [figures[name] for name in (*PLACE, "measure")]
    is_covered = pd.Series(False, figures.index)
    for rank in range(1, len(ORIGINS)):
        better = figures["date"].where(figures["rank"] < rank).groupby(series)
        is_within = (better.ffill() == figures["date"]) | (better.bfill() - better.ffill() <= SPACING)
        is_covered |= (figures["rank"] == rank) & is_within
    return figures[~is_covered]


def _one_article_a_day(figures: pd.DataFrame) -> pd.DataFrame:
    first = figures.groupby(["disease", "place", "date"], dropna=False)["article_key"].transform("first")
    return figures[figures["article_key"] == first]


def _thinned(figures: pd.DataFrame, as_of: pd.Timestamp, spacing: pd.Timedelta) -> Iterator[pd.Timestamp]:
    """Of the days on which a total moved: the recent, each total's last, and enough to leave no silence."""
    moved = figures[figures["value"] != figures.groupby("measure")["value"].shift()]
    days, lasts = list(moved["date"].unique()), set(moved.groupby("measure")["date"].max())
    kept = None
    for day, following in zip(days, [*days[1:], days[-1]], strict=True):
        if kept is None or day in lasts or as_of - day <= SPACING or following - kept > spacing:
            yield (kept := day)


def _report(day: pd.DataFrame) -> dict[str, Any]:
    figures = list(day.sort_values("measure").itertuples())
    lead = max(figures, key=lambda figure: (figure.known_at, figure.load_id, str(figure.revised_at)))
    stated = " and ".join(f"{BOUNDS.get(f.bound, '')}{f.value:,} {f.measure}" for f in figures)
    origins = " and ".join(dict.fromkeys(figure.origin for figure in figures))
    when = f"{lead.date.day} {lead.date:%B %Y}"
    copied = ("disease", "country", "place", "precision", "latitude", "longitude", "date", "url", "load_id")
    return {
        **{name: getattr(lead, name) for name in (*copied, "known_at", "first_known_at", "arrival")},
        **{figure.measure: figure.value for figure in figures},
        "evidence": f"{lead.place} had {stated} by {when} (Wikipedia's {origins}, CC BY-SA 4.0).",
        "event_date": lead.date,
        "host": "people",
        "worldwide": False,
        "score": 1.0,
        "source": SOURCE,
        "document": lead.article_key,
        "document_id": lead.article if pd.isna(lead.revision) else str(int(lead.revision)),
        "title": lead.article,
    }
