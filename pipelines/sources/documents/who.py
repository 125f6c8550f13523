"""A notice of WHO's Disease Outbreak News, as its API gives it."""

import contextlib
import datetime as dt
import re
from typing import Any

from pipelines.sources.documents.pages import text_of_markup

PAGE = "https://www.who.int/emergencies/disease-outbreak-news/item/"
SECTIONS = ("Summary", "Overview", "Epidemiology", "Response", "Assessment", "Advice")
# A notice numbered in December may come out in January.
LONGEST_DELAY = dt.timedelta(days=45)
_SPELT_DAY = (r"\d\d?[- ][a-zA-Z]+[- ]\d{4}", "%d-%B-%Y")
_NUMBERED_DAY = (r"\d{4}[-_]\d\d?[-_]\d\d?", "%Y-%m-%d")


def notice_fields(notice: dict[str, Any]) -> dict[str, Any]:
    name = str(notice["UrlName"] or "").strip("/")
    sections = (text_of_markup(str(notice.get(section) or "")) for section in SECTIONS)
    text = "\n\n".join(dict.fromkeys(filter(None, sections)))
    title = (notice.get("UseOverrideTitle") and notice.get("OverrideTitle")) or notice.get("Title")
    stamps = [str(notice.get(key) or "") for key in ("PublicationDateAndTime", "PublicationDate")]
    stated = min(filter(None, (_leading_day(stamp, _NUMBERED_DAY) for stamp in stamps)), default=None)
    return {
        "id": name.lower(),
        "url": name and PAGE + name,
        "title": title,
        "date": _true_date(stated, name, text),
        "text": text,
    }


def _true_date(stated: dt.date | None, name: str, text: str) -> dt.date | None:
    """Old notices carry the day of their move to the new site. The name has the day or the year."""
    named = _leading_day(name.lstrip("_"), _NUMBERED_DAY, _SPELT_DAY)
    if named is None and (year := re.match(r"(199\d|20\d\d)(?!\d)", name)):
        dateline = _leading_day(text, _SPELT_DAY)
        named = dateline if dateline and dateline.year == int(year[0]) else dt.date(int(year[0]), 12, 31)
    return named if named and (stated is None or stated - named > LONGEST_DELAY) else stated


def _leading_day(text: str, *spellings: tuple[str, str]) -> dt.date | None:
    for pattern, layout in spellings:
        if found := re.match(pattern, text):
            with contextlib.suppress(ValueError):
                return dt.datetime.strptime(re.sub("[_ ]", "-", found[0]), layout).date()
    return None
