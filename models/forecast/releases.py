"""Cuts a table of releases down to what one reference date may see."""

import datetime as dt
import functools

import numpy as np
import pandas as pd

from models.known import FACT_KEY, SERIES_KEY, end_of_day, known_by

COLUMN_TYPES = {
    "location": "category",
    "variable": "category",
    "date": "datetime64[us]",
    "days": "int64",
    "value": "float64",
    "known_at": "datetime64[us]",
}
DATES_IN_MEMORY = 200
"""More than the earlier dates that a forecast looks back on."""


class Releases:
    """At date t, the facts that end by t - `delay_days` and were released by the end of t + `lead_days`.

    A series is fresh if it then reaches to within `fresh_days` of that end. Only the last `span_days` are
    given out, which keeps a century of weather from slowing every week.
    """

    def __init__(
        self, facts: pd.DataFrame, *, lead_days: int, delay_days: int, fresh_days: int, span_days: int | None
    ) -> None:
        facts = facts.reindex(columns=list(COLUMN_TYPES)).dropna().astype(COLUMN_TYPES)
        facts = facts.sort_values("date", kind="stable", ignore_index=True)
        facts["series"] = facts.groupby(SERIES_KEY).ngroup()
        # A file of releases repeats nearly every value in each.
        in_order = facts.sort_values("known_at", kind="stable")
        facts = facts[(in_order["value"] != in_order.groupby(FACT_KEY)["value"].shift()).sort_index()].copy()
        facts["is_first"] = facts["known_at"] == facts.groupby(FACT_KEY)["known_at"].transform("min")
        self._facts = facts
        self._first_dates = facts["date"][facts["is_first"]].to_numpy()
        self._first_arrivals = facts["known_at"][facts["is_first"]].to_numpy()
        self._lead = dt.timedelta(days=lead_days)
        self._delay = dt.timedelta(days=delay_days)
        self._fresh = dt.timedelta(days=fresh_days)
        self._span = None if span_days is None else dt.timedelta(days=span_days)
        self._split = functools.lru_cache(DATES_IN_MEMORY)(self._known_and_late)

    def cutoff(self, day: dt.date) -> pd.Timestamp:
        return end_of_day(day + self._lead)

    def visible(self, day: dt.date, borrow_until: dt.datetime) -> pd.DataFrame:
        """What was known at `day`. A series with no fresh release by then is completed from the first
        releases made up to `borrow_until`, so that history imported all at once can still be backtested.
        """
        known, late = self._split(day)
        return known if late.empty else pd.concat([known, known_by(late, borrow_until)])

    def borrowing_ends(self, day: dt.date, borrow_until: dt.datetime) -> dt.datetime:
        """The earliest `borrow_until` that shows the same facts at this date and at all before it, so that
        later dates can share their work on it.
        """
        count = self._first_dates.searchsorted(np.datetime64(day - self._delay), side="right")
        arrivals = self._first_arrivals[:count]
        latest = arrivals.max(
            where=arrivals <= np.datetime64(borrow_until), initial=np.datetime64("1000", "us")
        )
        return max(latest.item(), self.cutoff(day))

    def only_fresh(self, facts: pd.DataFrame, day: dt.date) -> pd.DataFrame:
        recent = facts["date"] >= pd.Timestamp(day - self._delay - self._fresh)
        return facts[facts["series"].isin(facts["series"][recent])]

    def ever_known(self, day: dt.date) -> pd.DataFrame:
        """What was known at `day`, however old."""
        return known_by(self._ending_by(day, None), self.cutoff(day))

    def _known_and_late(self, day: dt.date) -> tuple[pd.DataFrame, pd.DataFrame]:
        facts = self._ending_by(day, self._span)
        known = known_by(facts, self.cutoff(day))
        fresh = facts["series"].isin(self.only_fresh(known, day)["series"])
        late = facts[facts["is_first"] & ~fresh & (facts["known_at"] > self.cutoff(day))]
        return known, late

    def _ending_by(self, day: dt.date, span: dt.timedelta | None) -> pd.DataFrame:
        end, dates = pd.Timestamp(day - self._delay), self._facts["date"]
        start = 0 if span is None else dates.searchsorted(end - span)
        return self._facts.iloc[start : dates.searchsorted(end, side="right")]
