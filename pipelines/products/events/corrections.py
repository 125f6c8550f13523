"""Recording an analyst's correction of an event, applying it to the reports, and learning from it."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from models.text.documents import KINDS, Event, Labelled
from models.text.gazetteer import NOWHERE, Place, gazetteer
from models.text.vocabulary import Vocabulary
from models.text.words import words_of
from pipelines import clock
from pipelines.home import Home
from pipelines.ingest import ingest
from pipelines.sources.base import RawFile
from pipelines.sources.corrections import Correction
from pipelines.warehouse.documents import read_articles
from pipelines.warehouse.exports import read_view
from pipelines.warehouse.records import read_contents, read_current

PAGE = "correction page"
LOCATION = ("country", "place", "precision", "latitude", "longitude")


def current_event(home: Home, event_id: str) -> dict[str, Any]:
    with home.warehouse.reading() as connection:
        found = read_view(connection, "events", is_current=1, event_id=event_id)
    if found.empty:
        raise TocsinError("There is no such event now. Open the bulletin again.")
    return found.astype(object).where(found.notna(), None).to_dict("records")[0]


def as_typed(event: Mapping[str, Any]) -> dict[str, str]:
    country = gazetteer().countries.get(event["country"] or "")
    shown = {"disease": event["disease"], "country": country and country.name, "place": event["place"]}
    return {
        name: "" if value is None else str(value)
        for name, value in (shown | {k: event[k] for k in KINDS}).items()
    }


def record_correction(home: Home, event_id: str, reviewer: str, typed: Mapping[str, str] | None) -> int:
    """`typed` is the form, or None for an event that is wrong. Returns the load."""
    event = current_event(home, event_id)
    with home.warehouse.reading() as connection:
        reports = read_view(connection, "event_reports", is_current=1)
    own = reports[reports["event_id"] == event_id]
    is_alone = (own["source"] == "news") & ~own["document"].isin(
        reports["document"][reports["event_id"] != event_id]
    )
    leading = own[(own["evidence"] == event["evidence"]) & ~own["is_copy"]]
    correction = Correction(
        event_id=event_id,
        reviewer=reviewer,
        made_at=clock.now(),
        disease=event["disease"],
        country=event["country"],
        documents=own["document"].unique().tolist(),
        lead=(leading if len(leading) else own)["document"].iloc[-1],
        alone=own["document"][is_alone].unique().tolist(),
        changes=None
        if typed is None
        else changes_in(typed, as_typed(event), Vocabulary(home.settings.news.diseases)),
    )
    file = RawFile(PAGE, correction.model_dump_json(exclude_unset=True).encode())
    return ingest(home, "corrections", file, feed=PAGE, with_suite=False)


def changes_in(typed: Mapping[str, str], before: Mapping[str, str], vocabulary: Vocabulary) -> Event:
    changed = {name: text.strip() for name, text in typed.items() if text.strip() != before[name]}
    if not changed:
        raise TocsinError("Nothing was changed.")
    fields: dict[str, Any] = {kind: count_in(changed[kind], kind) for kind in KINDS if kind in changed}
    if "disease" in changed:
        if (disease := vocabulary.resolve(changed["disease"])) is None:
            raise TocsinError(
                f"'{changed['disease']}' is not a known disease. An admin can add it to news.diseases."
            )
        fields |= {"disease": disease.name, "subtype": disease.subtype}
    if "country" in changed or "place" in changed:
        place = place_in(typed["country"].strip(), typed["place"].strip())
        fields |= {name: getattr(place, name) for name in LOCATION if name != "place"}
        fields["place"] = None if place.precision == "country" else place.label
    return Event(**fields)


def count_in(text: str, kind: str) -> int | None:
    if text and not re.fullmatch(r"[0-9]{1,10}|[0-9]{1,3}([, ][0-9]{3}){1,2}", text):
        raise TocsinError(f"{kind.capitalize()} must be a whole number, not '{text}'.")
    return int(re.sub(r"\D", "", text)) if text else None


def place_in(country_name: str, place_name: str) -> Place:
    countries, names = gazetteer().countries, gazetteer().phrases.meanings
    named = (
        place for place in names.get(words_of(country_name), NOWHERE).places if place.precision == "country"
    )
    if (country := countries.get(country_name.upper()) or next(named, None)) is None:
        raise TocsinError(f"'{country_name}' is not a known country.")
    if place_name in ("", country.name):
        return country
    inland = (
        place for place in names.get(words_of(place_name), NOWHERE).places if place.country == country.country
    )
    if (place := next(inland, None)) is None:
        raise TocsinError(
            f"There is no '{place_name}' in {country.name}. Name a larger place, or leave it empty."
        )
    return place


def read_corrections(connection: sa.Connection, cutoff: dt.datetime | None = None) -> list[Correction]:
    """Oldest first, since a later one may correct what an earlier one made."""
    digests = read_current(connection, "corrections", cutoff)["digest"]
    return [Correction.model_validate(content) for content in read_contents(connection, digests)]


def corrected(reports: pd.DataFrame, corrections: list[Correction]) -> pd.DataFrame:
    """Later articles are not touched, so a corrected total gives way to a newer one."""
    as_read, reports = reports, reports.copy()
    for correction in corrections:
        is_own = reports["document"].isin(correction.documents)
        # The analyst may have seen the event before or after an earlier correction was published.
        for name in ("disease", "country"):
            seen = getattr(correction, name) or ""
            is_own &= (reports[name].fillna("") == seen) | (as_read[name].fillna("")[reports.index] == seen)
        if correction.changes is None:
            reports = reports[~is_own]
            continue
        for name, value in correction.changes.model_dump(exclude_unset=True).items():
            if name not in KINDS:
                reports.loc[is_own, name] = value
                continue
            lead = is_own & (reports["document"] == correction.lead)
            lead &= reports["date"].isna() | (reports["date"] == reports["date"][lead].max())
            # Any other report with a larger figure, or a later one, would keep the old total standing.
            is_rival = reports[name].gt(-1 if value is None else value).fillna(False) | (
                reports["date"] >= reports["date"][lead].max()
            )
            reports.loc[is_own & is_rival, name] = None
            reports.loc[lead, name] = value
    return reports


def correction_labels(connection: sa.Connection) -> list[Labelled]:
    """An article that also reports other events teaches nothing: the model's main one may be any of them."""
    labels: dict[str, dict[str, Any] | None] = {}
    for correction in read_corrections(connection):
        if correction.changes is None:
            labels |= dict.fromkeys(correction.alone)
        elif correction.lead in correction.alone:
            labels[correction.lead] = (labels.get(correction.lead) or {}) | correction.changes.model_dump(
                exclude_unset=True
            )
    return list(labelled_articles(connection, labels)) if labels else []


def labelled_articles(
    connection: sa.Connection, labels: Mapping[str, dict[str, Any] | None]
) -> Iterator[Labelled]:
    articles = read_current(connection, "news")
    articles = articles[articles["key"].isin(list(labels))]
    for key, article in zip(articles["key"], read_articles(connection, articles), strict=True):
        events = () if labels[key] is None else (Event.model_validate(labels[key]),)
        yield Labelled(**article.model_dump(), outbreak=bool(events), events=events)
