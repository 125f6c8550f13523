"""Files that hold one document: a web page, a PDF or plain text."""

import html
import io
import logging
import re
import warnings
from itertools import pairwise
from typing import Any

from models.errors import TocsinError
from models.text.documents import MAX_CHARACTERS
from pipelines.sources.base import RawFile

MAX_HTML_BYTES = 20_000_000
MAX_PDF_PAGES = 500
_HIDDEN = re.compile(r"<(script|style)\b.*?(</\1\s*>|\Z)", re.I | re.S)
_BLOCK = re.compile(r"</?(p|div|br|li|tr|h[1-6]|ul|ol|table|blockquote)\b[^<>]*>", re.I)
_CELL_END = re.compile(r"</t[dh]\s*>", re.I)
_TAG = re.compile(r"<[/!a-zA-Z][^<>]*>")
_SURE_MARKUP = re.compile(
    r"</[a-z]+\d?>|<(p|br) ?/?>|<[a-z]+\s+[a-z-]+=[\"']|&([a-z]{2,8}|#x?[\da-f]+);", re.I
)
_LIST_ITEM = re.compile(r"([-–•▪●*\ue000-\uf8ff]|\d\d?[.)] )")

# pypdf logs each oddity of a file that it reads all the same, and trafilatura each page that it cannot.
for _library in ("pypdf", "trafilatura", "htmldate"):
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


def read_pdf(file: RawFile) -> dict[str, Any]:
    import pypdf

    try:
        pdf = pypdf.PdfReader(io.BytesIO(file.body))
        if pdf.is_encrypted and not pdf.decrypt(""):
            raise TocsinError(f"{file.name} is encrypted. Save a copy with no password.")
        if len(pdf.pages) > MAX_PDF_PAGES:
            raise TocsinError(f"{file.name} is over the limit of {MAX_PDF_PAGES} pages. Split it.")
        text = ""
        for page in pdf.pages:
            if len(text) <= MAX_CHARACTERS:
                text += page.extract_text() + "\n"
        created = re.match(r"(?:D:)?(\d{8})", str(pdf.metadata and pdf.metadata.creation_date_raw))
    except TocsinError:
        raise
    except Exception as error:  # A damaged file can make pypdf raise nearly anything.
        raise TocsinError(f"{file.name} is a damaged PDF: {error}") from error
    if not text.strip():
        raise TocsinError(f"{file.name} has no text, so it is probably scanned. Run it through OCR first.")
    return {"text": unwrapped(text), "date": created and created[1]}


def read_text(file: RawFile) -> dict[str, Any]:
    try:
        return {"text": file.body.decode("utf-8")}
    except UnicodeDecodeError:
        raise TocsinError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None


def unwrapped(text: str) -> str:
    """Rejoin the lines that only the page's margin broke. Headings, list items and table rows stay apart."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    widths = sorted(len(line) for line in lines if line)
    full_width = 0.7 * widths[int(0.9 * len(widths))]
    pieces = [line + _joint(line, after, full_width) for line, after in pairwise([*lines, ""])]
    return re.sub(r"\n{3,}", "\n\n", "".join(pieces)).strip()


def _joint(line: str, after: str, full_width: float) -> str:
    if not line or not after or _LIST_ITEM.match(after):
        return "\n"
    if re.search(r"\w-$", line):
        return ""
    is_prose = sum(map(str.isdigit, line)) < sum(map(str.isalpha, line)) / 2
    is_open = not line.endswith((".", "!", "?", ":", "。"))
    runs_on = line.endswith(",") or (is_prose and len(line) >= full_width)
    return " " if after[0].islower() or (is_open and runs_on) else "\n"
