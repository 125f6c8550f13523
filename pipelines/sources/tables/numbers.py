"""Numbers with either decimal mark and any thousands separator. One convention holds for a whole column."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pipelines.sources.tables.cells import AmbiguousError, once_each, to_ascii

_PLAIN = r"[-+]?(\d+(\{mark}\d*)?|\{mark}\d+)([eE][-+]?\d+)?"
_GROUPED = r"[-+]?[1-9]\d?\d?([{group} ']\d\d\d)+(\{mark}\d+)?"
_GROUP_MARK = {".": ",", ",": "."}


def read_numbers(cells: pd.Series, usual_mark: Callable[[str], str | None]) -> pd.Series:
    """`usual_mark` is asked about a cell such as 1,234 when nothing in the column settles it."""

    def read(distinct: pd.Series) -> pd.Series:
        text = to_ascii(distinct).str.rstrip("% ")
        mark = decimal_mark(text)
        if mark is None:
            doubtful = text[_fits(text, ".") & text.str.contains("[.,]")]
            mark = usual_mark(doubtful.iloc[0]) if len(doubtful) else "."
            if mark is None:
                raise AmbiguousError(
                    f"{doubtful.iloc[0]!r} may have a decimal mark or a thousands separator. "
                    "Save the file with commas between columns and a decimal point."
                )
        digits = text.where(_fits(text, mark)).str.replace(f"[{_GROUP_MARK[mark]} ']", "", regex=True)
        numbers = digits.str.replace(",", ".").astype(float)
        return numbers.where(np.isfinite(numbers))

    return once_each(cells, read)


def decimal_mark(text: pd.Series) -> str | None:
    """Return the mark that reads more of the cells, if one does."""
    lead = int(_fits(text, ".").sum()) - int(_fits(text, ",").sum())
    return None if lead == 0 else "." if lead > 0 else ","


def _fits(text: pd.Series, mark: str) -> pd.Series:
    return text.str.fullmatch(f"({_PLAIN}|{_GROUPED})".format(mark=mark, group=_GROUP_MARK[mark]))
