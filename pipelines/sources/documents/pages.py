"""The text of a web page, of a piece of HTML, or of a text file."""

import html
import logging
import re
import warnings
from typing import Any

from models.errors import TocsinError
from pipelines.sources.base import RawFile

MAX_HTML_BYTES = 20_000_000
MAX_HTML_TAGS = 200_000
_PAGE_START = re.compile(rb"<(html|body)[\s>]", re.I)
_PAGE_END = re.compile(rb"</(html|body)", re.I)
_HIDDEN = re.compile(r"<(script|style)\b.*?(</\1\s*>|\Z)", re.I | re.S)
_BLOCK = re.compile(r"</?(p|div|br|li|tr|h[1-6]|ul|ol|table|blockquote)\b[^<>]*>", re.I)
_CELL_END = re.compile(r"</t[dh]\s*>", re.I)
_TAG = re.compile(r"<[/!a-zA-Z][^<>]*>")
_SURE_MARKUP = re.compile(
    r"</[a-z]+\d?>|<(p|br) ?/?>|<[a-z]+\s+[a-z-]+=[\"']|&([a-z]{2,8}|#x?[\da-f]+);", re.I
)

# These log each page that they cannot read.
for _library in ("trafilatura", "htmldate"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)
# Importing trafilatura warns of this, for downloads that it is never asked to make.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")


def text_of_markup(fragment: str) -> str:
    """All the text of a piece of HTML, a line for each block. Plain text keeps its own lines."""
    if _BLOCK.search(fragment):
        fragment = _BLOCK.sub("\n", re.sub(r"[\r\n]+", " ", _HIDDEN.sub("", fragment)))
    lines = html.unescape(_TAG.sub("", _CELL_END.sub(" | ", fragment))).splitlines()
    return "\n".join(filter(None, (re.sub(r"[ \t]+", " ", line).strip() for line in lines)))


def without_markup(text: str) -> str:
    """For a field that may be HTML or plain text, in which "<5 years" and "<desk@who.int>" are no tags."""
    return text_of_markup(text) if _SURE_MARKUP.search(text) else text


def read_html(file: RawFile) -> dict[str, Any]:
    import trafilatura

    if len(file.body) > MAX_HTML_BYTES:
        raise TocsinError(f"{file.name} is over the limit of {MAX_HTML_BYTES // 10**6} MB for a web page.")
    # Extraction slows with the square of their number.
    if file.body.count(b"<") > MAX_HTML_TAGS:
        raise TocsinError(f"{file.name} is over the limit of {MAX_HTML_TAGS:,} tags for a web page.")
    if _is_cut_short(file.body):
        raise TocsinError(f"{file.name} is a web page that is cut short. Save it again.")
    # The extensive search takes any date on the page, such as that of its copyright.
    dates = {"extensive_search": False, "original_date": True}
    page: Any = trafilatura.bare_extraction(
        file.body, with_metadata=True, include_comments=False, date_extraction_params=dates
    )
    if page is None or not page.text:
        raise TocsinError(f"{file.name} is a web page with no article in it.")
    # Some sites give a section, such as /health/, as the address of every article in it.
    url = page.url if re.match(r"https?://[^/]+/.*(\d|-.*-)", page.url or "") else None
    return {"text": page.text, "title": page.title, "date": page.date, "url": url}


def _is_cut_short(page: bytes) -> bool:
    """HTML may leave its closing tags out, so a page that ends with any tag passes for whole."""
    is_open = _PAGE_START.search(page) and not _PAGE_END.search(page)
    return bool(is_open) and not page.rstrip().endswith(b">")


def read_text(file: RawFile) -> dict[str, Any]:
    try:
        return {"text": file.body.decode("utf-8")}
    except UnicodeDecodeError:
        raise TocsinError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None
