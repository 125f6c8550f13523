"""The published views as they stood on a day."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import sqlalchemy as sa

from models.known import end_of_day, known_by
from pipelines.warehouse.database import read_frame
from pipelines.warehouse.exports import read_view

WEEK = dt.timedelta(days=7)
# A run may end after midnight, and farms go by their own zone's date.
SAME_DAY = dt.timedelta(hours=36)
HISTORY_WEEKS = 78


@dataclass(frozen=True, eq=False)
class Week:
    """One connection, so that everything comes from one state of the warehouse."""

    connection: sa.Connection
    day: dt.date

    @cached_property
    def every_publication(self) -> pd.DataFrame:
        return read_view(self.connection, "publications")

    @cached_property
    def publications(self) -> pd.DataFrame:
        """Each product's newest by the day."""
        rows = self.every_publication[self.every_publication["as_of"] <= pd.Timestamp(self.day)]
        return rows.drop_duplicates("product", keep="last").set_index("product")

    def as_of(self, product: str) -> dt.date | None:
        return self.publications["as_of"][product].date() if product in self.publications.index else None

    def is_recent(self, product: str) -> bool:
        return self.day - (self.as_of(product) or dt.date.min) < WEEK

    @cached_property
    def live(self) -> pd.DataFrame:
        """The publications that were made on their own date, as a replay's are not."""
        rows = self.every_publication
        return rows[rows["published_at"] - rows["as_of"] < SAME_DAY]

    def is_news(self, product: str) -> bool:
        dates = self.live["as_of"][self.live["product"] == product]
        return self.is_recent(product) and pd.Timestamp(self.as_of(product)) in set(dates)

    def view(self, name: str, product: str, *conditions: str, **wanted: Any) -> pd.DataFrame:
        """`conditions` are SQL. A product that has published nothing has no rows."""
        return read_view(
            self.connection, name, *conditions, as_of=self.as_of(product) or dt.date.min, **wanted
        )

    def between(self, name: str, date_column: str, days: int) -> pd.DataFrame:
        """The rows of all editions that are dated in the last so many days."""
        view = sa.Table(name, sa.MetaData(), autoload_with=self.connection)
        is_recent = view.c[date_column].between(self.day - dt.timedelta(days=days), self.day)
        return read_frame(self.connection, sa.select(view).where(is_recent))

    @cached_property
    def before(self) -> Week:
        return Week(self.connection, self.day - WEEK)

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        return self.view("forecasts", "influenza_forecast")

    @cached_property
    def history(self) -> pd.DataFrame:
        """The forecast's series, as they were known when it was made."""
        rows = self.between("illness_history", "date", 7 * HISTORY_WEEKS)
        rows = rows[rows["variable"].isin(self.forecasts["target"])].sort_values("load_id")
        return known_by(rows, end_of_day(self.as_of("influenza_forecast") or self.day)).sort_values("date")

    @cached_property
    def outlooks(self) -> pd.DataFrame:
        """A row for each place: its last value, furthest forecast, threshold and chance of a season."""
        by_type = self.forecasts.set_index("location").groupby(["output_type", "output_type_id"])
        rows = {key: own.sort_values("target_end_date") for key, own in by_type}

        def furthest(kind: str, name: str, column: str = "value") -> pd.Series:
            return (
                rows.get((kind, name), self.forecasts.head(0).set_index("location"))[column]
                .groupby("location")
                .last()
            )

        is_season = self.forecasts["output_type_id"] == "above_threshold"
        columns = {
            "median": furthest("quantile", "0.5"),
            "low": furthest("quantile", "0.025"),
            "high": furthest("quantile", "0.975"),
            "until": furthest("quantile", "0.5", "target_end_date"),
            "target": furthest("quantile", "0.5", "target"),
            "rise": furthest("probability", "rise"),
            "threshold": self.forecasts.query("output_type == 'threshold'")
            .groupby("location")["value"]
            .last(),
            "season": self.forecasts[is_season].groupby("location")["value"].max(),
        }
        last = self.history.groupby("location")[["value", "date"]].last().add_prefix("last_")
        return pd.DataFrame(columns).join(last).rename_axis("location").reset_index()

    @cached_property
    def events(self) -> pd.DataFrame:
        """After a missed run, what arose in the gap is new to the reader, though over a week old."""
        events, before = (
            self.view("events", "events"),
            Week(self.connection, (self.as_of("events") or self.day) - WEEK),
        )
        if before.as_of("events") is None:
            return events
        is_unseen = events["first_date"] > pd.Timestamp(before.as_of("events"))
        is_unseen &= ~events["event_id"].isin(before.view("events", "events")["event_id"])
        return events.assign(status=events["status"].mask(is_unseen, "new"))

    @cached_property
    def health(self) -> pd.DataFrame:
        """Each source's newest check."""
        rows = self.between("source_health", "as_of", 35)
        return rows[rows["as_of"] == rows.groupby("source")["as_of"].transform("max")]

    @cached_property
    def farms(self) -> pd.DataFrame:
        """Those on the visit list, in order."""
        return self.view("farm_risk", "farms", status="stocked").sort_values("rank")
