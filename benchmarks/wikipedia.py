"""Wikipedia: an article's prose against JHU's totals, and a long history against parsing it whole."""

import datetime as dt
import random
import re
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from benchmarks.bench import Bench, Figures
from benchmarks.news_models import by_both_models, trained_home
from models.text.reading import Reader
from models.wikipedia.reader import ArticleReader
from models.wikipedia.revisions import Revision
from pipelines.demo.wikipedia import export_xml
from pipelines.home import Home
from pipelines.products.events.training import champion_version, load_extractor

ARTICLE = "text/wikitext/covid19_algeria_2021-04.txt"
REVISIONS, SAMPLE = 5000, 20
START = dt.datetime(2021, 4, 10)


def edited(text: str) -> Iterator[Revision]:
    """A constructed history: each edit changes a number in any line, or adds a day's sentence."""
    lots, lines = random.Random(0), text.split("\n")
    numbered = [at for at, line in enumerate(lines) if re.search(r"\d", line)]
    for number in range(1, REVISIONS + 1):
        when, at = START + dt.timedelta(hours=number), lots.choice(numbered)
        if number % 25:
            lines[at] = re.sub(r"\d(?=\D*$)|\d(?= new)", str(lots.randrange(10)), lines[at])
        else:
            lines[-25] += f"\n\nOn {when:%d %B %Y} the total rose to {120_000 + number:,} confirmed cases."
        yield Revision(number, when, "\n".join(lines))


def seconds_if_parsed_whole(home: Home, text: str) -> float:
    """Timed on a sample, each revision with a new reader. Table rows stay cached, in its favour."""
    model = load_extractor(home, champion_version(home)).bundle.events
    reader, start = Reader(model.vocabulary), time.perf_counter()
    for revision in islice(edited(text), SAMPLE):
        list(ArticleReader(reader, model.tagger, START.date()).edits([revision]))
    return (time.perf_counter() - start) * REVISIONS / SAMPLE


def algeria(bench: Bench) -> Figures:
    article, jhu = (
        bench.file(ARTICLE),
        bench.file("text/ground_truth/jhu_countries_aggregated_2021-04-16.csv"),
    )
    truth = pd.read_csv(jhu, index_col="Date").query("Country == 'Algeria'")["Confirmed"]

    def figures(home: Path) -> dict[str, float]:
        rows = pd.read_csv(bench.output(".csv", "wiki", article, home=home)[0], keep_default_na=False)
        totals = rows.query("place == 'Algeria' and measure == 'cases' and basis == 'cumulative'")
        found = totals.query("origin == 'prose' and flag == ''")
        is_equal = found["value"] == found["date"].map(truth)
        return {"equal": is_equal.sum(), "precision": is_equal.mean()}

    return by_both_models(bench, figures)


def history(bench: Bench) -> Figures:
    text, export = bench.file(ARTICLE).read_text(encoding="utf-8"), bench.folder() / "history.xml"
    home = trained_home(bench, False)
    with export.open("w", encoding="utf-8") as file:
        file.writelines(export_xml("COVID-19 pandemic in Algeria", edited(text)))
    _, cost = bench.output(".csv", "wiki", export, home=home)
    export.unlink()
    whole = seconds_if_parsed_whole(Home(home), text)
    return {"history": cost, "whole": whole, "speed_up": whole / cost.seconds}
