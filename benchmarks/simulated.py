"""Simulated inputs of any size, for timing only. They end today, so that a live run finds them fresh."""

import datetime as dt
import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import format_datetime
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import rasterio
from scipy.special import expit

from models.farm.simulation import World, simulate
from models.niche.grid import Grid
from models.text.gazetteer import packaged_towns
from models.wikipedia.revisions import Revision
from pipelines.demo import farms, news, wikipedia
from pipelines.sources.rasters import placement

SEED = 73_911
WEEKS, FARM_DAYS, TABLE_ROWS = 260, 35, 60
USUAL = {
    "places": 20,
    "documents": 400,
    "feed items": 200,
    "revisions": 300,
    "reports": 3000,
    "cells": 100_000,
    "farms": 3000,
    "moves": 70_000,
}
COUNTRIES = ["Guinea", "Liberia", "Sierra Leone"]
DISEASES = ["cholera", "measles", "dengue", "typhoid", "anthrax", "meningitis", "mpox", "diphtheria"]


@cache
def large_towns() -> pd.DataFrame:
    towns = pd.DataFrame(packaged_towns(), columns=["city", "longitude", "latitude", "population"])
    return towns.query("population > 20_000")


@dataclass
class Inputs:
    """Each file has `scale` times its usual size."""

    folder: Path
    scale: float
    today: dt.date
    seed: int = SEED
    diseases: int = len(DISEASES)

    def __post_init__(self) -> None:
        self.lots = np.random.default_rng(self.seed)
        self.sizes = {name: round(self.scale * usual) for name, usual in USUAL.items()}

    def write(self) -> dict[str, Path]:
        """Return the file or folder of each source's name, and of `covariates` and `feed`."""
        tables = self.influenza() | self.epidemic()
        tables |= {"occurrences": self.reports(self.sizes["reports"]), "moves": self.moves()}
        texts = {
            **{f"{name}.csv": table.to_csv(index=False) for name, table in tables.items()},
            "news.jsonl": "".join(json.dumps(each) + "\n" for each in self.articles(self.sizes["documents"])),
            "wikipedia.xml": "".join(wikipedia.export_xml(wikipedia.TITLE, self.revisions())),
            "feed.xml": self.feed(),
        }
        for name, text in texts.items():
            (self.folder / name).write_text(text, encoding="utf-8")
        self.write_covariates(self.folder / "covariates")
        return {path.stem: path for path in self.folder.iterdir()}

    def days_ago(self, most: int, size: int) -> pd.DatetimeIndex:
        return pd.Timestamp(self.today) - pd.to_timedelta(self.lots.integers(1, most + 1, size), "D")

    def influenza(self) -> dict[str, pd.DataFrame]:
        """Each place has its own illness, searches and weather."""
        days = pd.date_range(end=self.today - dt.timedelta(days=2), periods=7 * WEEKS, name="date")
        places = pd.Index([f"Place {number}" for number in range(self.sizes["places"])], name="location")
        shocks = pd.DataFrame(self.lots.normal(size=(len(days), len(places))), days, places)
        winter = np.cos(2 * np.pi * days.day_of_year.to_numpy() / 365.25)[:, None]
        illness = np.exp(3 + winter + 3 * shocks.ewm(span=60).mean()).resample("W-SAT").mean().loc[: days[-1]]

        def seen(values: pd.DataFrame) -> pd.Series:
            return (values * self.lots.lognormal(0, 0.05, values.shape)).stack().round(1)

        tables = {
            "ili": {"value": seen(illness)},
            "trends": {term: seen(illness**0.7) for term in ("flu", "fever")},
            "weather": {"temperature_mean": seen(shocks - 8 * winter + 18)},
        }
        return {source: pd.DataFrame(columns).reset_index() for source, columns in tables.items()}

    def articles(self, number: int, days: int = 28) -> Iterator[dict[str, str]]:
        """A third begin with an outbreak in some town. The rest is drawn from the demo's other news."""
        written = tomllib.loads(news.ARTICLES.read_text(encoding="utf-8"))["article"]
        texts = (" ".join(each["text"].split()) for each in written if "cases" not in each["text"])
        sentences = [sentence for text in texts for sentence in re.split(r"(?<=\.) ", text)]
        towns = large_towns()["city"].sample(number, replace=True, random_state=self.lots)
        for at, (town, day) in enumerate(zip(towns, self.days_ago(days, number), strict=True)):
            disease, cases = self.lots.choice(DISEASES[: self.diseases]), self.lots.integers(20, 900)
            lead = f"An outbreak of {disease} in {town} has caused {cases} cases and {cases // 20} deaths."
            if at % 3:
                lead = f"The council of {town} has approved {cases} new homes."
            text = " ".join([lead, *self.lots.choice(sentences, 8, replace=False)])
            url = f"https://simulated.example/{self.seed}/{number}/{at}"
            yield {"id": url, "url": url, "date": str(day.date()), "title": f"News from {town}", "text": text}

    def feed(self) -> str:
        items = (
            f"<item><title>{escape(each['title'])}</title><link>{each['url']}</link>"
            f"<pubDate>{format_datetime(dt.datetime.fromisoformat(each['date']))}</pubDate>"
            f"<description>{escape(each['text'])}</description></item>"
            for each in self.articles(self.sizes["feed items"])
        )
        return f'<rss version="2.0"><channel><title>Simulated</title>{"".join(items)}</channel></rss>'

    def totals(self, dates: pd.DatetimeIndex) -> pd.DataFrame:
        columns = pd.MultiIndex.from_product([COUNTRIES, ["cases", "deaths"]])
        new = self.lots.poisson([30, 12] * len(COUNTRIES), (len(dates), len(columns)))
        return pd.DataFrame(new.cumsum(0), dates, columns)

    def revisions(self) -> Iterator[Revision]:
        """The table grows alike at every size, and the edits between its rows rewrite a sentence."""
        dates = pd.date_range(end=self.today - dt.timedelta(days=2), periods=TABLE_ROWS, freq="2D")
        totals = self.totals(dates)
        texts = [wikipedia.article(totals[: row + 1], COUNTRIES) for row in range(TABLE_ROWS)]
        for number in range(self.sizes["revisions"]):
            row = number * TABLE_ROWS // self.sizes["revisions"]
            time = dates[row].to_pydatetime() + dt.timedelta(seconds=number)
            sentence = f"On {time:%d %B %Y}, Guinea reported {self.lots.integers(5, 60)} new cases."
            yield Revision(number + 1, time, f"{texts[row]}\n\n{sentence}")

    def reports(self, number: int, days: int = 1500) -> pd.DataFrame:
        towns = large_towns().query("-110 < longitude < -35 and -35 < latitude < 30")
        warmth = expit(5 - towns["latitude"].abs() / 4)
        chosen = towns.sample(number, replace=True, weights=warmth, random_state=self.lots)
        points = chosen[["longitude", "latitude"]] + self.lots.normal(0, 0.05, (number, 2))
        ids = [f"{self.seed}-{at}" for at in range(number)]
        return points.assign(id=ids, disease="dengue", date=self.days_ago(days, number))

    def write_covariates(self, folder: Path) -> None:
        side = round(self.sizes["cells"] ** 0.5)
        grid = Grid(west=-112, north=40, cell_width=80 / side, cell_height=80 / side, rows=side, columns=side)
        longitudes, latitudes = grid.centres(np.arange(side**2))
        folder.mkdir()
        for number, (across, down) in enumerate(np.random.default_rng(SEED).uniform(3, 20, (4, 2))):
            layer = np.sin(longitudes / across) + np.cos(latitudes / down)
            with rasterio.open(
                folder / f"{number}.tif", "w", count=1, dtype="float32", **placement(grid)
            ) as out:
                out.write(layer.reshape(side, side).astype("float32"), 1)

    def epidemic(self) -> dict[str, pd.DataFrame]:
        number, start = self.sizes["farms"], self.today - dt.timedelta(days=FARM_DAYS)
        records = simulate(World(SEED, number, number // 7, FARM_DAYS, start, introductions=number // 150))
        return {"farms": farms.register(records), "farm-cases": records.cases, "visits": records.visits}

    def moves(self) -> pd.DataFrame:
        """Six for each holding over 90 days: most to a neighbour, and one in twenty to anywhere."""
        number = self.sizes["moves"]
        holdings = number // 6
        sources = self.lots.integers(holdings, size=number)
        steps = self.lots.integers(1, np.where(self.lots.random(number) < 0.05, holdings, 100))
        ends = {"source": sources, "destination": (sources + steps) % holdings}
        return pd.DataFrame(ends).assign(date=self.days_ago(90, number))
