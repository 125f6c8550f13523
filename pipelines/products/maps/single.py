"""One map from a file of occurrences, with no home."""

import logging
from pathlib import Path

import pandas as pd

from models.errors import TocsinError
from models.text.vocabulary import Vocabulary
from models.validation.checks import check_locations
from pipelines import clock
from pipelines.quality.rows import with_problem
from pipelines.sources.disk import read_file
from pipelines.sources.occurrences import read_occurrences
from pipelines.sources.occurrences.columns import middle_days
from pipelines.sources.occurrences.names import disease_name

log = logging.getLogger(__name__)


def usable_reports(path: Path, disease: str | None) -> pd.DataFrame:
    """Return the reports that pass the checks, weighted by precision, and log what was dropped."""
    now = pd.Timestamp(clock.now())
    reports = read_occurrences(read_file(path), {"disease": disease or "the disease", "date": str(now.year)})
    names = sorted(set(reports["disease"]) - {""})
    wanted = disease_name(disease, Vocabulary()) if disease else names[0] if len(names) == 1 else None
    if wanted not in names:
        raise TocsinError(f"Choose a --disease among those in {path.name}: {', '.join(names)[:300]}.")
    reports = reports[reports["disease"].isin([wanted, ""])]
    reports = with_problem(reports, reports["first_day"] > now, "Its date is in the future")
    readable = reports[reports["problem"] == ""]
    checked = check_locations(readable.assign(date=middle_days(readable["date"], now)))
    checked = with_problem(checked, checked["precision_weight"] == 0, "It stands for a whole country")
    log.info("%s: %s reports of %s", path.name, f"{len(reports):,}", wanted)
    log_dropped(pd.concat([reports[reports["problem"] != ""], checked[checked["problem"] != ""]]))
    for caveat, count in reports.loc[reports["caveat"] != "", "caveat"].value_counts().items():
        log.warning("%s %s", f"{count:,}", caveat)
    return checked[checked["problem"] == ""].rename(columns={"precision_weight": "weight"})


def log_dropped(dropped: pd.DataFrame) -> None:
    for reason, lines in dropped["line"].groupby(dropped["problem"].str.replace(r":.*", "", regex=True)):
        log.info("Dropped %s, the first on line %s: %s", f"{len(lines):,}", lines.min(), reason)
