"""What each section of the bulletin shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from models.geography.borders import KM_IN_A_DEGREE
from models.wikipedia.revisions import ORIGINS
from pipelines.archive import Archive
from pipelines.products.bulletin import wording
from pipelines.products.bulletin.week import Week
from pipelines.web.bulletin import charts
from pipelines.web.bulletin.changes import with_growth
from pipelines.web.rendering import records

MOST_PLACES, MOST_EVENTS, MOST_ARTICLES, MOST_MAPS, MOST_FARMS, MOST_ROWS = 60, 1000, 6, 6, 20, 8
EARLIER_DAYS = 90
UNREMARKABLE = ["superseded", "withdrawn", "undated"]
Section = dict[str, Any]


def forecast(week: Week) -> Section:
    scores = week.between("forecast_scores", "target_end_date", 365).sort_values("as_of")
    was_reported = scores["target_end_date"] <= week.history["date"].max()
    scores = scores[scores["target"].isin(week.forecasts["target"]) & was_reported]
    scores = scores.drop_duplicates(["location", "reference_date", "horizon"], keep="last")
    quantiles, places = week.forecasts.query("output_type == 'quantile'"), []
    for row in records(week.outlooks.sort_values("median", ascending=False).head(MOST_PLACES)):
        history, own, scored = (
            rows[rows["location"] == row["location"]] for rows in (week.history, quantiles, scores)
        )
        levels = own.pivot(index="target_end_date", columns="output_type_id", values="value").reset_index()
        plotted = scored[scored["horizon"] == 1]
        row |= {
            "name": wording.location(row["location"], row["target"]),
            "fan": charts.fan(history.tail(60), own, row["threshold"], wording.measure(row["target"])),
            "weeks": records(levels),
            "record": track_record(scored),
            "earlier": charts.track_record(history, plotted) if len(plotted) > 2 else None,
        }
        places.append(row)
    return {"places": places, "left_out": len(week.outlooks) - len(places)}


def track_record(scores: pd.DataFrame) -> Section | None:
    if not scores["baseline_wis"].sum() > 0:
        return None
    skill = 1 - scores["wis"].sum() / scores["baseline_wis"].sum()
    return {"count": len(scores), "held": scores["coverage_95"].mean(), "skill": skill}


def events(week: Week) -> Section:
    every = with_growth(week)
    since = pd.Timestamp(week.as_of("events")) - pd.Timedelta(days=EARLIER_DAYS)
    recent = every[(every["status"] != "earlier") | (every["latest_date"] >= since)]
    return {
        "map": charts.event_map(recent) if recent["latitude"].notna().any() else None,
        "rows": records(recent.head(MOST_EVENTS)),
        "left_out": len(every) - min(len(recent), MOST_EVENTS),
        "days": EARLIER_DAYS,
    }


def wikipedia(week: Week) -> Section:
    rows = week.view("outbreak_series_history", "wikipedia", basis="cumulative")
    rows = rows[~rows["flag"].isin(UNREMARKABLE)]
    newest = rows[rows["flag"] == ""].groupby("article")["date"].max().sort_values(ascending=False)
    shown = [article(str(title), rows[rows["article"] == title]) for title in newest.index[:MOST_ARTICLES]]
    return {"articles": shown, "left_out": len(newest) - len(shown)}


def article(title: str, rows: pd.DataFrame) -> Section:
    trusted = rows[rows["flag"] == ""]
    # The origin that reaches over the most days tells the story best.
    origin = trusted.groupby("origin")["date"].nunique().reindex(ORIGINS).idxmax()
    measures = [
        name for name in ("cases", "deaths") if name in set(trusted["measure"][trusted["origin"] == origin])
    ]
    flagged = rows[rows["flag"] != ""].sort_values(["revised_at", "date"], ascending=False)
    edits = flagged.groupby(["revision", "flag"], sort=False, dropna=False)
    examples = edits.head(1).assign(figures=edits.size().to_numpy())
    return {
        "title": title,
        "origin": origin,
        "newest": records(trusted.sort_values("revised_at"))[-1],
        "charts": {
            name: charts.running_totals(
                rows.query(
                    "origin == @origin and measure == @name", local_dict={"origin": origin, "name": name}
                ),
                name,
            )
            for name in measures
        },
        "flagged": records(examples.head(MOST_ROWS)),
        "more_flagged": max(len(examples) - MOST_ROWS, 0),
    }


def maps(week: Week, archive: Archive) -> Section:
    files = week.view("risk_map_files", "maps").sort_values("reports_used", ascending=False, kind="stable")
    places, shown = week.view("risk_maps", "maps", "suitability IS NOT NULL"), []
    for row in records(files.dropna(subset="picture").head(MOST_MAPS)):
        own = places[places["disease"] == row["disease"]].sort_values("townspeople_at_risk", ascending=False)
        row |= {
            "picture": charts.address(archive.get(row["picture"]), "png"),
            "exposed": records(own.head(MOST_ROWS)),
            "unreported": records(own.query("extent == 'uncertain' and suitability >= 0.5").head(MOST_ROWS)),
        }
        shown.append(row)
    return {
        "maps": shown,
        "others": files["disease"][~files["disease"].isin([row["disease"] for row in shown])].tolist(),
    }


def farms(week: Week, with_details: bool) -> Section:
    """Without details nothing here could tell which farm, or where."""
    cases, as_of = week.view("farm_cases", "farms"), pd.Timestamp(week.as_of("farms"))
    rates = week.view("attack_rates", "farms", "purpose <> 'all'").sort_values("attack_rate", ascending=False)
    expected, first = week.farms["risk"].sum(), max(len(week.farms) // 20, 1)
    section = {
        "count": len(week.farms),
        "expected": expected,
        "in_first": week.farms["risk"].head(first).sum(),
        "first": first,
        "weeks": charts.farm_cases(cases, as_of, expected),
        "rates": records(rates.head(MOST_ROWS)),
        "rows": records(week.farms.head(MOST_FARMS)) if with_details else None,
        "map": None,
    }
    if with_details and week.farms[["latitude", "x"]].notna().any(axis=None):
        recent = cases[cases["date_confirmed"] > as_of - pd.Timedelta(days=14)]
        listed, confirmed = in_km(week.farms, recent)
        section["map"] = charts.farm_map(listed, confirmed, MOST_FARMS)
    return section


def in_km(*tables: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Add `east` and `north`, from the first table's south-west corner."""
    first = tables[0]
    if first["latitude"].notna().any():
        scales = {
            "longitude": KM_IN_A_DEGREE * np.cos(np.radians(first["latitude"].median())),
            "latitude": KM_IN_A_DEGREE,
        }
    else:
        scales = {"x": 0.001, "y": 0.001}
    for table in tables:
        east, north = ((table[name] - first[name].min()) * scale for name, scale in scales.items())
        yield table.assign(east=east, north=north)


def sources(week: Week) -> list[Section]:
    """The details of a failure can quote a file, so they stay in `source_health`."""
    by_source = week.health.assign(
        stale=week.health["status"] == "stale", failed=week.health["status"] == "failed"
    )
    totals = by_source.groupby("source").agg(
        series=("latest_date", "count"),
        latest=("latest_date", "max"),
        checked=("as_of", "max"),
        stale=("stale", "sum"),
        failed=("failed", "any"),
        quarantined=("quarantined", "sum"),
    )
    return records(totals.sort_values(["failed", "stale"], ascending=False, kind="stable").reset_index())
