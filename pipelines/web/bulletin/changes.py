"""The bulletin's opening: what changed since last week, and what should not be trusted."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from pipelines.products.bulletin import PRODUCTS, wording
from pipelines.products.bulletin.rules import stale_sources
from pipelines.products.bulletin.week import WEEK, Week

MOST_NAMED = 4
LIKELY = 0.6


class Change(NamedTuple):
    section: str
    title: str
    text: str


def changes(week: Week) -> Iterator[Change]:
    """A product that has not run this week has nothing new to say."""
    parts = {
        "influenza_forecast": ("forecast", "Forecast", forecast_change),
        "events": ("events", "Outbreaks", event_change),
        "maps": ("maps", "Risk maps", map_change),
        "farms": ("farms", "Farms", farm_change),
    }
    for product, (section, title, describe) in parts.items():
        if week.is_recent(product):
            yield Change(section, title, describe(week))


def doubts(week: Week) -> list[str]:
    found = [finding.message for finding in stale_sources(week.health)]
    for row in week.publications.itertuples():
        if not week.is_recent(row.Index) or pd.notna(row.stale):
            found.insert(0, f"Out of date: the {PRODUCTS[row.Index]} shown, as of {wording.day(row.as_of)}.")
    return found


def some_of(names: list[str]) -> str:
    return "; ".join(names[:MOST_NAMED]) + (
        f"; and {len(names) - MOST_NAMED:,} more" if names[MOST_NAMED:] else ""
    )


def forecast_change(week: Week) -> str:
    """The largest place leads, since that is usually the whole country."""
    outlooks = week.outlooks
    text = outlook_of(week, outlooks.loc[outlooks["median"].idxmax()])
    if len(outlooks) > 1:
        rising, falling = (outlooks["rise"] > LIKELY).sum(), (outlooks["rise"] < 1 - LIKELY).sum()
        above = (outlooks["last_value"] > outlooks["threshold"]).sum()
        text += (
            f" Of {len(outlooks):,} places, {above:,} are above their season's threshold, {rising:,} are "
            f"likely to rise and {falling:,} to fall."
        )
    return text


def outlook_of(week: Week, row: pd.Series) -> str:
    values = week.history["value"][week.history["location"] == row["location"]].tolist()
    earlier = f", from {wording.amount(values[-2])} the week before" if len(values) > 1 else ""
    course = "It may go either way,"
    if abs(row["rise"] - 0.5) > LIKELY - 0.5:
        course = "It is likely to rise," if row["rise"] > 0.5 else "It is likely to fall,"
    what, place = wording.measure(row["target"]), wording.location(row["location"], row["target"])
    last, median, low, high = map(wording.amount, row[["last_value", "median", "low", "high"]])
    return (
        f"{wording.capital(what)} in {place} stood at {last} on {wording.day(row['last_date'])}{earlier}. "
        f"{course} to about {median} by {wording.day(row['until'])} (95% interval {low} to {high})."
    )


def with_growth(week: Week) -> pd.DataFrame:
    """The events, this week's first, with the cases `added` to their total in the last seven days."""
    reports = week.view("event_reports", "events")
    earlier = reports[reports["date"] < pd.Timestamp((week.as_of("events") or week.day) - WEEK)]
    events = week.events.join(earlier.groupby("event_id")["total_cases"].last(), on="event_id")
    events = events.assign(
        added=events["cases"] - events["total_cases"], order=events["status"].map({"new": 0, "updated": 1})
    )
    current = events.dropna(subset="order").sort_values(
        ["order", "added", "cases"], ascending=[True, False, False]
    )
    return pd.concat([current, events[events["order"].isna()].sort_values("latest_date", ascending=False)])


def event_change(week: Week) -> str:
    events, parts = with_growth(week), []
    for status, verb in ("new", "New"), ("updated", "Updated"):
        names = []
        for event in events[events["status"] == status].itertuples():
            size = "" if pd.isna(event.cases) else wording.counted(event.cases, "case")
            size += f", up {event.added:,}" if pd.notna(event.added) and event.added > 0 else ""
            size = "in animals" if event.host == "animals" else size
            disease = event.disease if isinstance(event.disease, str) else "an unnamed illness"
            names.append(
                f"{disease} in {wording.where(None, event.country)}" + (f" ({size})" if size else "")
            )
        parts += [f"{verb}: {some_of(names)}."] if names else []
    return " ".join(parts) or "No outbreak is new or updated."


def map_change(week: Week) -> str:
    now, before = (own.view("risk_maps", "maps", "extent <> 'uncertain'") for own in (week, week.before))
    known = set(zip(before["disease"], before["country"], strict=True))
    pairs = sorted(set(zip(now["disease"], now["country"], strict=True)) - known)
    spread = [
        f"{disease} in {wording.country(code)}"
        for disease, code in pairs
        if disease in set(before["disease"])
    ]
    waiting = len(week.view("review_queue", "maps"))
    text = (
        "Last week's known extents have not grown."
        if len(before)
        else "Reports are being followed from this week."
    )
    text = f"Newly within a disease's known extent: {some_of(spread)}." if spread else text
    queue = f" {wording.counted(waiting, 'report is', 'reports are')} waiting for a reviewer."
    return text + queue * bool(waiting)


def farm_change(week: Week) -> str:
    ages = (pd.Timestamp(week.as_of("farms")) - week.view("farm_cases", "farms")["date_confirmed"]).dt.days
    confirmed, earlier = (
        wording.counted((ages < 7).sum(), "farm was", "farms were"),
        ages.between(7, 13).sum(),
    )
    return (
        f"{confirmed} confirmed in the last seven days, against {earlier:,} the week before. "
        f"Expected in the next seven: {week.farms['risk'].sum():,.0f}."
    )
