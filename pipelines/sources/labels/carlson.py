"""The public labels of WHO's Disease Outbreak News, 1996 to 2019, which Carlson et al. curated."""

import re
from collections.abc import Iterator
from typing import Any

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Visit
from pipelines.sources.documents import who
from pipelines.sources.documents.entries import Entry, Item, entries_of
from pipelines.sources.http import Client
from pipelines.sources.news.who_don import Options
from pipelines.sources.tables import read_table

COLUMNS = ("Link", "DiseaseLevel1", "DiseaseLevel2", "ISO", "OutbreakEpicenter")
COUNTS = ("CasesTotal", "CasesConfirmed", "Deaths")


def fetch(client: Client, options: Options, visit: Visit) -> Iterator[RawFile]:
    key = f"labels {options.labels_sha256}"
    if not options.labels or visit.memory.recall(key):
        return
    body = client.fetch(options.labels_url)
    if visit.memory.archive.put(body) != options.labels_sha256:
        raise TocsinError("DONdatabase.csv does not have the checksum in labels_sha256, so it was not used.")
    yield RawFile("DONdatabase.csv", body)
    visit.memory.remember({key: True})


def recognises(file: RawFile) -> bool:
    return bool(re.match(rb"\W*DONid\b", file.body[:20]))


def read(file: RawFile) -> list[Entry]:
    """An entry for each notice, with an event for each of its rows."""
    table = read_table(file, COLUMNS)
    cells = table.cells[[table.require(name) for name in (*COLUMNS, *COUNTS)]]
    notices: dict[str, Item] = {}
    for line, link, *row in cells.itertuples(name=None):
        name = link.partition("/item/")[2].strip("/").lower()
        problem = "" if name else "Its Link is not that of a notice"
        notice = notices.setdefault(
            name, Item(line, {"id": name, "url": who.PAGE + name, "events": []}, problem)
        )
        event = _event(*(None if cell in ("NA", "") else cell for cell in row))
        notice.fields["events"].append(event)
        if event["cases"] or event["deaths"]:
            notice.fields["outbreak"] = True
    return entries_of(file.name, list(notices.values()))


def _event(
    disease: str | None, subtype: str | None, country: str | None, place: str | None, *counts: str | None
) -> dict[str, Any]:
    # A bound, a range or a rate (">3000", "300-400", "1500/day") is no count.
    total, confirmed, deaths = (int(cell) if cell and cell.isdecimal() else None for cell in counts)
    return {
        "disease": disease,
        "subtype": subtype,
        "country": "XKX" if country == "XKO" else country,
        "place": place,
        "cases": confirmed if total is None else total,
        "deaths": deaths,
    }
