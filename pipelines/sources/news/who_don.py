"""WHO's Disease Outbreak News."""

import datetime as dt
from collections.abc import Iterator

from pydantic import Field

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Section, Visit
from pipelines.sources.fetching import first_day
from pipelines.sources.http import Client
from pipelines.sources.json_text import read_json

NAME = "WHO Disease Outbreak News"
PAGE_SIZE = 100
MOST_PAGES = 200
# Notices are edited for some weeks after they come out.
OVERLAP_DAYS = 30
LABELS_URL = (
    "https://raw.githubusercontent.com/cghss/dons/fd91ae4228256a692ecd035ed8a5c8edd029a3ce"
    "/Data/DONdatabase.csv"
)
LABELS_SHA256 = "442cdd63c188a17450a757b502789e27836a357d8bcd6e402aa45777ccc731f4"


class Options(Section):
    url: str = "https://www.who.int/api/news/diseaseoutbreaknews"
    history_from: dt.date = dt.date(1996, 1, 1)
    labels: bool = True
    labels_url: str = LABELS_URL
    labels_sha256: str = Field(default=LABELS_SHA256, pattern=r"^[0-9a-f]{64}$")


def fetch(client: Client, options: Options, visit: Visit) -> Iterator[RawFile]:
    """Page back by date. A long `$skip` repeats pages, so it only steps over notices of one instant."""
    wanted_from = str(first_day(visit, options.history_from, OVERLAP_DAYS))
    published: dict[str, str] = {}
    position: dict[str, str] = {}
    for _ in range(MOST_PAGES):
        order = {"$orderby": "PublicationDate desc", "$top": str(PAGE_SIZE)}
        file = RawFile(NAME, client.fetch(options.url, order | position))
        visit.memory.archive.put(file.body)
        page = _publication_times(file)
        is_new = bool(page.keys() - published.keys())
        published |= page
        if not published:
            raise TocsinError(f"{NAME} lists no notices.")
        if is_new:
            yield file
        oldest = min(published.values())
        if oldest < wanted_from or (not is_new and len(page) < PAGE_SIZE and "$skip" not in position):
            return
        position = _next_position(position, oldest, list(published.values()).count(oldest), is_new)
    raise TocsinError(f"{NAME} has not ended after {MOST_PAGES} pages.")


def _next_position(position: dict[str, str], oldest: str, ties: int, was_fruitful: bool) -> dict[str, str]:
    if was_fruitful:
        skip = {"$skip": str(ties)} if ties >= PAGE_SIZE else {}
        return {"$filter": f"PublicationDate le {oldest}", **skip}
    before = {"$filter": f"PublicationDate lt {oldest}"}
    if position == before:
        raise TocsinError(f"{NAME} keeps sending the same notices.")
    return before


def _publication_times(file: RawFile) -> dict[str, str]:
    try:
        return {
            notice["UrlName"]: str(notice.get("PublicationDate") or notice["PublicationDateAndTime"])
            for notice in read_json(file, "value")["value"]
        }
    except (KeyError, TypeError, AttributeError) as error:
        raise TocsinError(f"{NAME} is not laid out as a list of notices ({error!r}).") from error
