"""A small simulated world that sends as much each week as in any other, so that only the home grows."""

import datetime as dt
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.simulated import COUNTRIES, SEED, Inputs
from models.farm.simulation import World, simulate
from models.wikipedia.revisions import Revision
from pipelines.demo import farms, wikipedia

SCALE, PAST_WEEKS = 0.05, 6
FARMS, VEHICLES = 400, 100
A_WEEK = {"documents": 6, "reports": 20, "farm cases": 4}
TRENDS_OVERLAP = pd.Timedelta(weeks=26)  # Each export has a scale of its own, to be matched.


@dataclass
class SteadyWorld:
    """Week 0 ends on `start`, and brings the histories."""

    folder: Path
    start: dt.date
    weeks: int

    def __post_init__(self) -> None:
        whole, lots = Inputs(self.folder, SCALE, self.day(self.weeks)), np.random.default_rng(SEED)
        whole.write_covariates(self.folder / "covariates")
        weeks = PAST_WEEKS + self.weeks
        # An epidemic would burn out, so the cases are drawn by lot, and owe nothing to the visits.
        records = simulate(World(SEED, FARMS, VEHICLES, 7 * weeks, self.day(-PAST_WEEKS), introductions=0))
        cases = records.farms[:FARMS].sample(weeks * A_WEEK["farm cases"], random_state=lots)[["farm_id"]]
        cases["date_confirmed"] = whole.days_ago(7 * weeks, len(cases))
        visits = records.visits[records.visits["time"].dt.day_of_week == (self.start.weekday() - 1) % 7]
        self.register = farms.register(records)
        self.dated = {source: (rows, "date") for source, rows in whole.influenza().items()}
        self.dated |= {"farm-cases": (cases, "date_confirmed"), "visits": (visits, "time")}
        dates = pd.date_range(end=self.day(self.weeks) - dt.timedelta(days=2), periods=weeks, freq="7D")
        self.totals = whole.totals(dates)

    def day(self, week: int) -> dt.date:
        return self.start + dt.timedelta(weeks=week)

    def files(self, week: int) -> Iterator[tuple[str, str, str]]:
        """Yield the source, name and text of each file that arrives in the week."""
        own, weeks = (
            Inputs(self.folder, SCALE, self.day(week), SEED + week, diseases=1),
            1 if week else PAST_WEEKS,
        )
        since, until = pd.Timestamp(self.day(week - 1) if week else "1900"), pd.Timestamp(self.day(week))
        tables = {}
        for source, (rows, column) in self.dated.items():
            first = since - TRENDS_OVERLAP if source == "trends" else since
            tables[source] = rows[rows[column].between(first, until, inclusive="left")]
        totals = self.totals[: PAST_WEEKS + week]
        tables["official"] = totals[-weeks:].stack(0).rename_axis(["date", "place"]).reset_index()
        tables["occurrences"] = own.reports(weeks * A_WEEK["reports"], 7 * weeks)
        if not week:
            tables["farms"] = self.register
        for source, rows in tables.items():
            yield source, f"{week}.csv", rows.to_csv(index=False)
        articles = own.articles(weeks * A_WEEK["documents"], 7 * weeks)
        yield "news", f"{week}.jsonl", "".join(json.dumps(each) + "\n" for each in articles)
        edit = Revision(week + 1, totals.index[-1].to_pydatetime(), wikipedia.article(totals, COUNTRIES))
        yield "wikipedia", f"{week}.xml", "".join(wikipedia.export_xml(wikipedia.TITLE, [edit]))
