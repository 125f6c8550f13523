"""Wikipedia: the Algeria article's prose against JHU's totals, and a long history against parsing it whole.

Usage: python -m benchmarks.wikipedia DATA, where DATA holds text/wikitext and text/ground_truth.
"""

import argparse
import datetime as dt
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from benchmarks.tables import print_table
from models.text.reading import Reader
from models.wikipedia.reader import ArticleReader
from models.wikipedia.revisions import Revision
from pipelines.demo.wikipedia import export_xml
from pipelines.home import Home
from pipelines.products.events.training import champion_version, load_extractor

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


def tocsin_wiki(home: Home, file: Path) -> tuple[pd.DataFrame, float]:
    out, start = home.path / "series.csv", time.perf_counter()
    command: list[str | Path] = [
        Path(sys.executable).with_name("tocsin"),
        "wiki",
        file,
        "--out",
        out,
        "--home",
        home.path,
    ]
    subprocess.run(command, check=True)
    return pd.read_csv(out, keep_default_na=False), time.perf_counter() - start


def prose_figures(rows: pd.DataFrame, jhu: pd.DataFrame) -> Iterator[list[str]]:
    rows = rows.query("place == 'Algeria' and origin == 'prose' and basis == 'cumulative' and flag == ''")
    truth = jhu.query("Country == 'Algeria'").set_index("Date")
    for measure, column in ("cases", "Confirmed"), ("deaths", "Deaths"):
        found = rows[rows["measure"] == measure].set_index("date")["value"]
        equal = found == truth[column].reindex(found.index)
        yield [f"Algeria prose: daily totals of {measure} equal to JHU's", f"{equal.sum()} of {len(equal)}"]


def seconds_if_parsed_whole(home: Home, text: str) -> float:
    """Timed on a sample, each revision with a new reader. Table rows stay cached, in its favour."""
    model = load_extractor(home, champion_version(home)).bundle.events
    reader, start = Reader(model.vocabulary), time.perf_counter()
    for revision in islice(edited(text), SAMPLE):
        list(ArticleReader(reader, model.tagger, START.date()).edits([revision]))
    return (time.perf_counter() - start) * REVISIONS / SAMPLE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, help="One with a champion. Default: a new one.")
    given = parser.parse_args()
    article = given.data / "text/wikitext/covid19_algeria_2021-04.txt"
    jhu = pd.read_csv(given.data / "text/ground_truth/jhu_countries_aggregated_2021-04-16.csv")
    text = article.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(given.home) if given.home else Home.create(Path(scratch, "home"), "")
        whole = seconds_if_parsed_whole(home, text)
        rows, once = tocsin_wiki(home, article)
        export = Path(scratch, "history.xml")
        with export.open("w", encoding="utf-8") as file:
            file.writelines(export_xml("COVID-19 pandemic in Algeria", edited(text)))
        _, seconds = tocsin_wiki(home, export)
    timings = {"One revision": once, f"{REVISIONS:,} revisions": seconds, "Each of those parsed whole": whole}
    print_table(
        ["Measure", "Result"], [*prose_figures(rows, jhu), *([k, f"{v:.0f} s"] for k, v in timings.items())]
    )


if __name__ == "__main__":
    main()
