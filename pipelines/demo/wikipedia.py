"""A constructed edit history: running totals entered in a table like those of 2014, with bad edits."""

import datetime as dt
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from models.wikipedia.revisions import Revision
from pipelines.demo import world
from pipelines.sources.base import RawFile

TITLE = "Simulated Ebola epidemic in West Africa"
FIRST_DAY, DAYS_BETWEEN, ROWS = 150, 4, 38
ROWS_A_WEEK = 2


def simulated_totals(today: dt.date, rows: int = ROWS) -> pd.DataFrame:
    """Rows are dates, and columns are places and measures."""
    dates = pd.date_range(today - dt.timedelta(days=FIRST_DAY), periods=rows, freq=f"{DAYS_BETWEEN}D")
    columns = {}
    for place, size in ("Guinea", 9), ("Liberia", 31), ("Sierra Leone", 17):
        new = size * np.exp(0.4 * world.noise(place, rows) - ((np.arange(rows) - 24) / 14) ** 2)
        columns[place, "cases"] = np.cumsum(new.round() + 1)
        columns[place, "deaths"] = np.cumsum((0.45 * new).round())
    return pd.DataFrame(columns, dates)


def article(totals: pd.DataFrame, places: list[str]) -> str:
    """`places` are the headers, which a careless editor may put in another order than the columns."""
    last = totals.ffill().iloc[-1].groupby(level=1).sum()
    day = f"{totals.index[-1].day} {totals.index[-1]:%B %Y}"
    rows = [
        f"|-\n| {date.day} {date:%b %Y} || "
        + " || ".join("–" if pd.isna(value) else f"{value:,.0f}" for value in row)
        + f' || <ref name="{date:%j}">{{{{cite web|title=Situation report|date={date:%Y-%m-%d}}}}}</ref>'
        for date, row in totals[::-1].iterrows()
    ]
    return "\n".join(
        [
            "{{Infobox outbreak\n| disease = [[Ebola]]\n| location = " + ", ".join(sorted(places)) + "\n}}",
            "This history is constructed. Nobody wrote it on Wikipedia.\n",
            f"As of {day}, a total of {last['cases']:,.0f} cases and {last['deaths']:,.0f} deaths had been "
            "reported.\n",
            '== Timeline ==\n{| class="wikitable"\n|+ Cases and deaths by country and by date',
            "|-\n! rowspan=2 | Date\n" + "\n".join(f"! colspan=2 | [[{place}]]" for place in places),
            "! rowspan=2 | Refs\n|-\n! " + " !! ".join(["Cases !! Deaths"] * len(places)),
            *rows,
            "|}",
        ]
    )


def constructed_history(totals: pd.DataFrame) -> Iterator[tuple[Revision, str]]:
    """Yield each revision with the flag that it deserves. `totals` needs at least 30 rows."""
    places = list(dict.fromkeys(totals.columns.get_level_values(0)))
    swapped = [places[1], places[0], *places[2:]]
    number = 1000
    for size in range(1, len(totals) + 1):
        table = totals.iloc[:size]
        good, left = article(table, places), len(totals) - size
        edits = [(good, "update", "")]
        if left == 24:
            edits += [(article(table, swapped), "tidy the table", "swapped columns")]
        elif left == 23:  # The swap goes unnoticed for a while.
            edits = [(article(table, swapped), "update", "swapped columns"), (good + "\n", "table", "")]
        elif left == 18:
            edits += [("lol", "", "vandalism"), (good, "Reverted 1 edit", "")]
        elif left == 14:
            edits += [(article(altered(table, -4, 0.97), places), "", "reverted"), (good, "no source", "")]
        elif left == 10:
            edits += [(article(altered(table, -1, 1.05), places), "", "vandalism"), (good, "rvv", "")]
        elif left == 6:
            edits = [
                (article(altered(table, -1, 10), places), "update", "impossible jump"),
                (good, "typo", ""),
            ]
        elif left == 0:  # Nobody has mended this one yet.
            edits += [(article(altered(table, -1, 0.1), places), "", "falling total")]
        for hour, (text, comment, flag) in enumerate(edits, 8):
            number += 1
            yield Revision(number, table.index[-1].to_pydatetime().replace(hour=hour), text, comment), flag


def altered(table: pd.DataFrame, row: int, factor: float) -> pd.DataFrame:
    """Change one of the first place's case totals."""
    changed = table.copy()
    date = table.iloc[:, 0].dropna().index[row]
    changed.loc[date, table.columns[0]] = round(factor * table.iloc[:, 0][date])
    return changed


def export_xml(title: str, revisions: Iterable[Revision]) -> Iterator[str]:
    """As Special:Export writes it."""
    yield '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><siteinfo>'
    yield "<base>https://simulated.example/wiki/Main_Page</base></siteinfo>"
    yield f"<page><title>{escape(title)}</title><ns>0</ns><id>1</id>\n"
    for revision in revisions:
        yield (
            f"<revision><id>{revision.id}</id><timestamp>{revision.time:%Y-%m-%dT%H:%M:%SZ}</timestamp>"
            f"<comment>{escape(revision.comment)}</comment>"
            f"<text>{escape(revision.text or '')}</text></revision>\n"
        )
    yield "</page></mediawiki>\n"


def wikipedia_file(today: dt.date) -> RawFile:
    revisions = (revision for revision, _ in constructed_history(simulated_totals(today)))
    return RawFile("simulated_wikipedia.xml", "".join(export_xml(TITLE, revisions)).encode())


def next_weeks_edits(today: dt.date) -> RawFile:
    totals = simulated_totals(today, ROWS + ROWS_A_WEEK)
    places = list(totals.columns.unique(0))
    revisions = (
        Revision(2000 + row, totals.index[row].to_pydatetime(), article(totals[: row + 1], places), "update")
        for row in range(ROWS, len(totals))
    )
    return RawFile("simulated_wikipedia.xml", "".join(export_xml(TITLE, revisions)).encode())


def official_file(today: dt.date, rows: int = ROWS) -> RawFile:
    totals = simulated_totals(today, rows).stack(0).astype(int).rename_axis(["date", "place"])
    return RawFile("simulated_ebola_official.csv", totals.to_csv().encode())
