"""Whether text that ends without a line break was typed so, or was cut short."""

import logging
import re
import string

from models.errors import TocsinError
from pipelines.sources.tables.cells import looks_like_date, looks_like_value

ROWS_COMPARED = 20
# A year, or the day of a date that is written with leading zeros.
_FIXED_ENDING = re.compile(r"\d{4}$|^\d{4}[-/.](0\d[-/.]\d\d|\d\d[-/.]0\d)$|^\d{4}-\d\d-\d\d$")

log = logging.getLogger(__name__)


def check_open_ending(name: str, rows: list[list[str]]) -> None:
    """Take the file's last rows. A number that has lost digits is still a number, so doubt is logged."""
    *earlier, last = ([cell.strip() for cell in row] for row in rows)
    if len(last) < 2 or not any(map(looks_like_value, last)):
        return
    if len(last) < len(earlier[-1]) or _is_part_of_date(last[-1], [row[-1] for row in earlier]):
        raise TocsinError(f"{name} stops in the middle of a row. If it is whole, end it with a line break.")
    log.warning("%s ends without a line break. Check that its last row is whole.", name)


def _is_part_of_date(cell: str, above: list[str]) -> bool:
    """2024-01-1 and 31/01/20 are dates too, but not under 2024-01-06 and 24/01/2024."""
    dates = list(filter(looks_like_date, above))
    if not looks_like_date(cell) or not any(map(_FIXED_ENDING.search, dates)):
        return False
    return all(
        date.count(":") == cell.count(":") and _last_digits(date) > _last_digits(cell) for date in dates
    )


def _last_digits(date: str) -> int:
    return len(date) - len(date.rstrip(string.digits))
