"""The text of a PDF, in paragraphs."""

import io
import logging
import re
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from models.errors import TocsinError
from models.text.documents import MAX_CHARACTERS
from pipelines.sources.base import RawFile

if TYPE_CHECKING:
    import pypdf

MAX_PAGES = 500
MAX_CONTENT_BYTES = 50_000_000
_LIST_ITEM = re.compile(r"([-–•▪●*\ue000-\uf8ff]|\d\d?[.)] )")

# It logs each oddity of a file that it reads all the same.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read_pdf(file: RawFile) -> dict[str, Any]:
    import pypdf

    try:
        pdf = pypdf.PdfReader(io.BytesIO(file.body))
        if pdf.is_encrypted and not pdf.decrypt(""):
            raise TocsinError(f"{file.name} is encrypted. Save a copy with no password.")
        _check_size(file.name, pdf)
        text = ""
        for page in pdf.pages:
            if len(text) <= MAX_CHARACTERS:
                text += page.extract_text() + "\n"
        created = re.match(r"(?:D:)?(\d{8})", str(pdf.metadata and pdf.metadata.creation_date_raw))
    except TocsinError:
        raise
    except pypdf.errors.LimitReachedError as error:
        raise TocsinError(f"{file.name} has a part that is too large or too deep to read: {error}") from error
    except Exception as error:  # A damaged file can make pypdf raise nearly anything.
        raise TocsinError(f"{file.name} is a damaged PDF: {error}") from error
    if not text.strip():
        raise TocsinError(f"{file.name} has no text, so it is probably scanned. Run it through OCR first.")
    return {"text": unwrapped(text), "date": created and created[1]}


def _check_size(name: str, pdf: pypdf.PdfReader) -> None:
    # Listing the pages is slow, so the number that the file states is tried first.
    stated = pdf.root_object["/Pages"].get("/Count")  # type: ignore[attr-defined]
    if (isinstance(stated, int) and stated > MAX_PAGES) or len(pdf.pages) > MAX_PAGES:
        raise TocsinError(f"{name} is over the limit of {MAX_PAGES} pages. Split it.")
    size = 0
    for page in pdf.pages:
        if (content := page.get_contents()) is not None:
            size += len(content.get_data())
        if size > MAX_CONTENT_BYTES:
            raise TocsinError(
                f"{name} is over the limit of {MAX_CONTENT_BYTES // 10**6} MB of text and drawings. Split it."
            )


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
