"""Tables written for other programs."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from models.errors import TocsinError

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".csv", ".jsonl", ".parquet", ".xlsx")
MOST_EXCEL_ROWS = 2**20 - 1


def require_folder(out: Path) -> None:
    if out.is_dir() or not out.parent.is_dir():
        raise TocsinError(f"Name a file to write in a folder that exists, not {out}.")


def require_named(out: Path | None, *suffixes: str) -> None:
    if out is None:
        return
    require_folder(out)
    if out.suffix.lower() not in suffixes:
        raise TocsinError(f"{out}: the name must end in {suffixes[0]}.")


def require_writable(out: Path | None) -> None:
    if out is None:
        return
    require_folder(out)
    if out.suffix.lower() not in ("", *SUFFIXES):
        raise TocsinError(f"{out}: the name must end in one of {', '.join(SUFFIXES)}.")


def write_table(frame: pd.DataFrame, out: Path | None) -> None:
    """Write CSV to standard output, or the format that the file's name asks for."""
    require_writable(out)
    suffix = out.suffix.lower() if out else ""
    if suffix == ".jsonl":
        frame.to_json(out, orient="records", lines=True, date_format="iso", force_ascii=False)
    elif suffix == ".parquet":
        flattened(frame).to_parquet(out, index=False)
    elif suffix == ".xlsx":
        if len(frame) > MOST_EXCEL_ROWS:
            raise TocsinError(
                f"Excel holds at most {MOST_EXCEL_ROWS:,} rows. Use --current, or another format."
            )
        as_text = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
        flattened(frame).to_excel(out, index=False, engine="xlsxwriter", engine_kwargs=as_text)
    else:
        as_plain_text(flattened(frame)).to_csv(out or sys.stdout, index=False)


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """A cell that holds a list or a table is written as JSON."""
    loose = [name for name in frame if frame[name].dtype == object]
    nested = [name for name in loose if any(isinstance(cell, list | dict) for cell in frame[name])]
    return frame.assign(**{name: frame[name].map(json.dumps, na_action="ignore") for name in nested})


def as_plain_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Spreadsheets run a cell that begins like a formula, unless a quote comes first."""
    text = frame.select_dtypes("str")
    return frame.assign(
        **{name: text[name].str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True) for name in text}
    )
