"""From reports, one for each event that an article states, to outbreaks. docs/news.md gives the rules."""

import datetime as dt
import hashlib
import re
from collections import Counter
from typing import Any

import pandas as pd

from models.text.documents import KINDS
from models.text.outbreaks import Outbreak, Report, gather

WEEK = pd.Timedelta(days=7)
REPORTED = (*KINDS, "new_cases", "new_deaths")
COLUMN_TYPES = {
    **dict.fromkeys(["document", "disease", "subtype", "host", "country", "place", "precision"], "str"),
    **dict.fromkeys(["evidence", "url"], "str"),
    **dict.fromkeys(["date", "event_date", "known_at", "first_known_at"], "datetime64[us]"),
    **dict.fromkeys(["latitude", "longitude", "score"], "float64"),
    **dict.fromkeys(REPORTED, "Int64"),
    "story": "int64",
    "arrival": "int64",
    "worldwide": "bool",
}
"""`story` is shared by near-copies, and `arrival` is lower for a document that was stored earlier."""
FROM_LEAD = ("disease", "host", "country", "place", "precision", "latitude", "longitude", "evidence", "url")
EVENT_TYPES = {
    **{name: COLUMN_TYPES[name] for name in (*FROM_LEAD, "subtype", "score", *KINDS)},
    **dict.fromkeys(["event_id", "status"], "str"),
    **dict.fromkeys(["first_date", "latest_date"], "datetime64[us]"),
    **dict.fromkeys(["articles", "stories"], "int64"),
}
ADDED_TYPES = {
    "event_id": "str",
    "position": "int64",
    "is_copy": "bool",
    "total_cases": "Int64",
    "total_deaths": "Int64",
}


def merge(reports: pd.DataFrame, as_of: dt.date, silence_days: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a row for each outbreak, and the reports with the columns of `ADDED_TYPES`.

    `reports` has the columns of `COLUMN_TYPES`, and any others are passed through.
    """
    silence = pd.Timedelta(days=silence_days)
    reports = _in_order(reports.astype(COLUMN_TYPES))
    values = reports[list(COLUMN_TYPES)].astype(object)
    outbreaks = gather(values.where(values.notna(), None).itertuples(), silence)
    events, added = [], {}
    for event_id, outbreak in _named(outbreaks).items():
        events.append({"event_id": event_id, **_summary(outbreak, pd.Timestamp(as_of), silence)})
        for position, step in enumerate(outbreak.steps, 1):
            added[step.report.Index] = (event_id, position, step.is_copy, step.cases, step.deaths)
    additions = pd.DataFrame(list(added.values()), list(added), list(ADDED_TYPES)).astype(ADDED_TYPES)
    return pd.DataFrame(events, columns=list(EVENT_TYPES)).astype(EVENT_TYPES), reports.join(additions)


def _in_order(reports: pd.DataFrame) -> pd.DataFrame:
    """Oldest first. Within a day the higher total is taken to be the later."""
    found_on = reports["first_known_at"].dt.normalize()
    dates = reports["date"].fillna(reports["event_date"].clip(upper=found_on)).fillna(found_on)
    is_not_its_own = reports["worldwide"] & reports["country"].notna()
    reports = reports.assign(date=dates, **{name: reports[name].mask(is_not_its_own) for name in REPORTED})
    order = ["date", "cases", "deaths", "arrival", "document", "place"]
    return reports.sort_values(order, na_position="first", ignore_index=True)


def _named(outbreaks: list[Outbreak]) -> dict[str, Outbreak]:
    """An id comes from the report that was stored first, so no later one changes it, however it is dated."""
    named, uses = {}, Counter[str]()
    for outbreak in outbreaks:
        first = min((step.report for step in outbreak.steps), key=lambda report: report.arrival)
        words = re.findall(r"[a-z0-9]+", f"{first.disease or 'unknown'} {first.country or ''}".lower())
        origin = f"{first.document} {first.disease} {first.host}"
        name = "-".join([*words[:-1][:3], *words[-1:], hashlib.sha256(origin.encode()).hexdigest()[:8]])
        uses[name] += 1
        named[name if uses[name] == 1 else f"{name}-{uses[name]}"] = outbreak
    return named


def _summary(outbreak: Outbreak, as_of: pd.Timestamp, silence: pd.Timedelta) -> dict[str, Any]:
    reports = [step.report for step in outbreak.steps]
    return {
        **{name: getattr(outbreak.lead, name) for name in FROM_LEAD},
        **{kind: total.value for kind, total in outbreak.totals.items()},
        "status": _status(outbreak, reports, as_of - WEEK, silence),
        "subtype": outbreak.subtype,
        "first_date": reports[0].date,
        "latest_date": reports[-1].date,
        "articles": len({report.document for report in reports}),
        "stories": len({report.story for report in reports}),
        "score": max(report.score for report in reports),
    }


def _status(outbreak: Outbreak, reports: list[Report], since: pd.Timestamp, silence: pd.Timedelta) -> str:
    """An old report that has only now been imported or edited is not this week's news."""
    originals = (step.report for step in outbreak.steps if not step.is_copy)
    if not any(report.known_at >= since and report.date >= since - silence for report in originals):
        return "earlier"
    return "new" if all(report.first_known_at >= since for report in reports) else "updated"
