"""The public labels of WHO's Disease Outbreak News, 1996 to 2019, which Carlson et al. curated."""

import re
from collections.abc import Iterator
from typing import Any

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Visit
from pipelines.sources.documents import who
from pipelines.sources.documents.entries import Entry, Item, entries_of
from pipelines.sources.http import Client
from pipelines.sources.json_text import is_json
from pipelines.sources.news.who_don import Options
from pipelines.sources.tables import Table, read_table
from pipelines.sources.tables.cells import is_missing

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
    return not is_json(file) and bool(re.search(rb"\bDON_?id\b", file.body[:4000], re.I))


def read(file: RawFile) -> list[Entry]:
    """An entry for each notice, with an event for each of its rows."""
    table = read_table(file, COLUMNS)
    names = (table.names(table.require(name)) for name in COLUMNS)
    counts = (_counts(table, table.require(name)) for name in COUNTS)
    notices: dict[str, Item] = {}
    for line, link, *row in zip(table.cells.index, *names, *counts, strict=True):
        name = link.partition("/item/")[2].strip("/").lower()
        problem = "" if name else "Its Link is not that of a notice"
        notice = notices.setdefault(
            name, Item(line, {"id": name, "url": who.PAGE + name, "events": []}, problem)
        )
        event = _event(*(None if cell in ("NA", "") else cell for cell in row))
        notice.fields["events"].append(event)
        if event.get("cases") or event.get("deaths"):
            notice.fields["outbreak"] = True
    return entries_of(file.name, list(notices.values()))


def _counts(table: Table, column: str) -> list[int | str]:
    """A bound, a range or a rate (">3000", "300-400", "1500/day") stays as text."""
    cells = table.cells[column]
    written = zip(cells.mask(is_missing(cells), ""), table.numbers(column), strict=True)
    return [int(number) if number.is_integer() else text for text, number in written]


def _event(
    disease: str | None, subtype: str | None, country: str | None, place: str | None, *counts: Any
) -> dict[str, Any]:
    total, confirmed, deaths = counts
    cases = confirmed if total is None or (isinstance(total, str) and isinstance(confirmed, int)) else total
    stated = {"cases": cases, "deaths": deaths}
    return {
        "disease": disease,
        "subtype": subtype,
        "country": "XKX" if country == "XKO" else country,
        "place": place,
        # Text is no count, but a null in its place would say that the notice states none.
        **{name: count for name, count in stated.items() if not isinstance(count, str)},
    }
