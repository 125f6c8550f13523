"""What is worth an alert."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.surges import WEEKS_NEEDED, surges
from pipelines.products.bulletin import PRODUCTS, wording
from pipelines.products.bulletin.options import AlertOptions
from pipelines.products.bulletin.week import Week
from pipelines.sources import SOURCES

FARM, FAILED_RUN, NEW_DISEASE = "farm at risk", "failed run", "new disease"
MOST_URGENT = [NEW_DISEASE, FARM, FAILED_RUN, "late run", "season", "surge", "failed source", "stale source"]
# In a younger home every disease would be new to every country.
FEWEST_DAYS_WATCHED = 28


class Finding(NamedTuple):
    """One that is still true next time, with the same `kind` and `subject`, is the same alert."""

    kind: str
    subject: str
    message: str


def findings(week: Week, options: AlertOptions) -> Iterator[Finding]:
    """A replay's result raises nothing, and one that is a week old only the alert that it is late."""
    if week.is_news("events"):
        yield from new_diseases(week)
        yield from report_surges(week)
    if week.is_news("influenza_forecast"):
        yield from seasons(week, options.season_chance)
    if week.is_news("farms"):
        for farm in week.farms[week.farms["risk"] >= options.farm_risk].itertuples():
            risk = wording.chance(farm.risk)
            yield Finding(FARM, farm.farm_id, f"Farm {farm.farm_id} has a risk of {risk}: {farm.reason}.")
    yield from stale_sources(week.health[week.health["as_of"] == pd.Timestamp(week.day)])
    yield from late_products(week, options.late_after_days)


def new_diseases(week: Week) -> Iterator[Finding]:
    events = week.events.dropna(subset=["disease", "country"])
    if not (events["first_date"] <= pd.Timestamp(week.day) - pd.Timedelta(days=FEWEST_DAYS_WATCHED)).any():
        return
    since = wording.day(events["first_date"].min())
    for (disease, country), own in events.groupby(["disease", "country"]):
        if (own["status"] == "new").all():
            message = f"{wording.capital(disease)} is reported in {wording.country(country)}"
            yield Finding(
                NEW_DISEASE,
                own["event_id"].min(),
                f"{message}, for the first time in records since {since}.",
            )


def report_surges(week: Week) -> Iterator[Finding]:
    reports = week.view("event_reports", "events", source="news", is_copy=False)
    weeks_ago = (pd.Timestamp(week.as_of("events")) - reports["date"]).dt.days // 7
    if not (weeks_ago >= WEEKS_NEEDED - 1).any():
        return
    counts = pd.crosstab([reports["disease"], reports["country"]], weeks_ago)
    counts = counts.reindex(columns=np.arange(WEEKS_NEEDED)[::-1], fill_value=0)
    is_surge, usual = surges(counts.to_numpy())
    for (disease, country), count, mean in zip(
        counts.index[is_surge[:, 0]], counts[0][is_surge[:, 0]], usual[is_surge], strict=True
    ):
        told = f"{count} reports of {disease} in {wording.country(country)}"
        message = f"{told} this week, against a usual {mean:.1f}."
        yield Finding("surge", f"{disease} {country}", message)


def seasons(week: Week, least_chance: float) -> Iterator[Finding]:
    for row in week.outlooks.query(f"season >= {least_chance} and last_value <= threshold").itertuples():
        yield Finding(
            "season",
            f"{row.target} {row.location}",
            f"The season is likely to begin in {wording.location(row.location, row.target)}: a chance of "
            f"{wording.chance(row.season)} of passing its threshold by {wording.day(row.until)}.",
        )


def stale_sources(health: pd.DataFrame) -> Iterator[Finding]:
    for source, own in health.groupby("source"):
        stale, what = own[own["status"] == "stale"], SOURCES[str(source)].what
        if (own["status"] == "failed").any():
            yield Finding("failed source", str(source), f"The last load of {what} failed.")
        if len(stale):
            share = f", in {len(stale):,} of {len(own):,} series" if len(own) > 1 else ""
            last = wording.day(stale["latest_date"].max())
            message = f"{wording.capital(what)}: nothing new since {last}{share}."
            yield Finding("stale source", str(source), message)


def late_products(week: Week, most_days: int) -> Iterator[Finding]:
    for row in week.publications[week.publications.index.isin(week.live["product"])].itertuples():
        if (pd.Timestamp(week.day) - row.as_of).days > most_days:
            message = f"Nothing has replaced the {PRODUCTS[row.Index]} of {wording.day(row.as_of)}."
            yield Finding("late run", row.Index, message)
