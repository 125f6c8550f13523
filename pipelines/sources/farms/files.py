"""Farm files that a user names, read without a home. What is left out is logged."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.disk import read_file
from pipelines.sources.farms import events, register
from pipelines.sources.farms.cases import of_disease
from pipelines.sources.farms.options import FileOptions

if TYPE_CHECKING:
    from models.farm.country import Records

log = logging.getLogger(__name__)

READERS: dict[str, Callable[[RawFile, FileOptions], pd.DataFrame]] = {
    "farms": register.read_farms,
    "cases": events.read_cases,
    "visits": events.read_visits,
    "moves": events.read_moves,
    "stocking": events.read_stocking,
    "culls": events.read_culls,
}
MAX_BAD_SHARE = 0.5
MOST_SHOWN = 5


def good_rows(kind: str, path: Path, options: FileOptions) -> pd.DataFrame:
    rows = READERS[kind](read_file(path), options)
    is_bad = rows["problem"] != ""
    if is_bad.any():
        count, examples = f"{is_bad.sum():,} of {len(rows):,} rows", _commonest_problems(rows[is_bad])
        if is_bad.mean() > MAX_BAD_SHARE:
            raise TocsinError(f"{path.name}: {count} are bad. {examples[0]}")
        log.warning("%s: left out %s.\n  %s", path.name, count, "\n  ".join(examples))
        rows = rows[~is_bad]
    return rows.drop(columns=["line", "problem"])


def _commonest_problems(bad: pd.DataFrame) -> list[str]:
    lines = bad.groupby("problem", sort=False)["line"].agg(["first", "size"]).nlargest(MOST_SHOWN, "size")
    return [
        f"Line {first}{f' and {size - 1:,} more' if size > 1 else ''}: {problem}."
        for problem, first, size in lines.itertuples()
    ]


def read_records(paths: Mapping[str, Path | None], options: FileOptions) -> Records:
    """`paths` has the names of `READERS`."""
    # Chains need only `good_rows`, and start sooner without the models' imports.
    from pipelines.sources.farms.records import ID_COLUMNS, as_records, unknown_ids

    given = {kind: path for kind, path in paths.items() if path}
    frames = {kind: good_rows(kind, path, options) for kind, path in given.items()}
    if "cases" in frames and len(frames["cases"]):
        frames["cases"] = of_disease(frames["cases"], options.disease)
        if frames["cases"].empty:
            log.warning("No case in %s is of '%s'.", given["cases"].name, options.disease)
    records = as_records(frames)
    for kind in ID_COLUMNS:
        if kind in given and "farms" in given and len(unknown := unknown_ids(records, kind)):
            shown = ", ".join(unknown[:MOST_SHOWN]) + ", ..." * (len(unknown) > MOST_SHOWN)
            lack = f"{given[kind].name} has ids that {given['farms'].name} lacks ({len(unknown):,}): {shown}"
            if kind == "cases" and len(unknown) == records.cases["farm_id"].nunique():
                raise TocsinError(f"{lack}. No case is at a listed farm.")
            log.warning(lack)
    return records
