"""Tables written for other programs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from models.errors import TocsinError

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".csv", ".jsonl", ".parquet")


def write_table(frame: "pd.DataFrame", out: Path | None) -> None:
    """Write CSV to standard output, or the format that the file's name asks for."""
    if out is None:
        as_plain_text(frame).to_csv(sys.stdout, index=False)
        return
    suffix = out.suffix.lower()
    if suffix == ".parquet":
        frame.to_parquet(out, index=False)
    elif suffix == ".jsonl":
        frame.to_json(out, orient="records", lines=True, date_format="iso", force_ascii=False)
    elif suffix in (".csv", ""):
        as_plain_text(frame).to_csv(out, index=False)
    else:
        raise TocsinError(f"{out}: the name must end in one of {', '.join(SUFFIXES)}.")


def as_plain_text(frame: "pd.DataFrame") -> "pd.DataFrame":
    """Spreadsheets run a cell that begins like a formula, unless a quote comes first."""
    text = frame.select_dtypes("str")
    return frame.assign(
        **{name: text[name].str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True) for name in text}
    )
