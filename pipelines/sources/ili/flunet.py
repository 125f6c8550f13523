"""The WHO's FluNet (laboratory results) and FluID (illness counts), as one total a country and week.

A country may report a week in up to three rows: from sentinel sites, from others, and of undefined origin.
"""

import logging

import pandas as pd

from models.errors import TocsinError
from pipelines.quality.rows import with_problem
from pipelines.sources.base import RawFile
from pipelines.sources.dated import COLUMNS, Dated
from pipelines.sources.ili.weeks import by_week_number
from pipelines.sources.json_text import read_json
from pipelines.sources.tables import Table

log = logging.getLogger(__name__)

_COUNTRIES = ("COUNTRY_CODE", "ISO2")
_COUNTS = {
    "flu_positives": ("INF_ALL",),
    "flu_a_positives": ("INF_A",),
    "flu_b_positives": ("INF_B",),
    "ili_cases": ("ILI_CASES", "ILI_CASE"),
    "ari_cases": ("ARI_CASES", "ARI_CASE"),
    "sari_cases": ("SARI_CASES", "SARI_CASE"),
}
_DENOMINATORS = {
    "negatives": ("INF_NEGATIVE",),
    "processed": ("SPEC_PROCESSED_NB",),
    "received": ("SPEC_RECEIVED_NB",),
    "outpatients": ("ILI_OUTPATIENTS",),
    "population": ("ILI_POP_COV",),
}
_CELLS = _COUNTS | _DENOMINATORS
_WEEK = ["location", "date"]
_REPORT = [*_WEEK, "origin"]


def read_records(file: RawFile) -> list[dict]:
    """Return the rows of a JSON reply. Part of a reply may end within a week, whose total would be wrong."""
    reply = read_json(file, "value")
    records = reply["value"]
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise TocsinError(f"{file.name} is not laid out as a FluNet reply: 'value' is not a list of rows.")
    if reply.get("@odata.nextLink") or str(reply.get("@odata.count", len(records))) != str(len(records)):
        raise TocsinError(
            f"{file.name} is cut short after {len(records):,} rows. "
            "Ask for fewer years at once (the feed's years_per_page)."
        )
    return records


def read_reply(file: RawFile) -> Table:
    records = read_records(file)
    if not records:
        raise TocsinError(f"{file.name} has no rows.")
    return Table.from_frame(file.name, pd.DataFrame(records))


def recognises(table: Table) -> bool:
    has_counts = any(table.find(*headers) for headers in _COUNTS.values())
    return bool(has_counts and table.find(*_COUNTRIES) and table.find("ISO_WEEKSTARTDATE", "ISO_WEEK"))


def parse(table: Table) -> pd.DataFrame:
    cells = _cells(_all_ages(table))
    good, bad = cells[cells["problem"] == ""], cells[cells["problem"] != ""]
    reports = good.pivot(index=_REPORT, columns="variable", values="value").reindex(columns=list(_CELLS))
    totals = _weekly_totals(reports).reset_index().melt(_WEEK, var_name="variable").dropna()
    weeks = good.groupby(_WEEK, as_index=False).agg({"line": "min", "released": "max"})
    # Without one of its reports a total would look like a fall in illness.
    spoilt = pd.MultiIndex.from_frame(totals[_WEEK]).isin(pd.MultiIndex.from_frame(bad[_WEEK]))
    totals = totals[~spoilt].merge(weeks).assign(days=7, problem="")
    return pd.concat([totals[COLUMNS], bad[COLUMNS]], ignore_index=True).astype(cells[COLUMNS].dtypes)


def _all_ages(table: Table) -> Table:
    """Age groups differ between countries and may overlap, so they are not added up."""
    column = table.find("AGEGROUP_CODE")
    if column is None:
        return table
    is_total = table.cells[column].str.lower() == "all"
    if not is_total.any():
        raise TocsinError(f"{table.name} has no row for all ages ('All' in {column}).")
    log.info("%s: left out %d rows of single age groups", table.name, (~is_total).sum())
    return table.where(is_total)


def _cells(table: Table) -> pd.DataFrame:
    """Return each filled cell once, with the origin of its row."""
    # A second spelling of a country would take its report out of the total.
    places = table.names(table.require(*_COUNTRIES)).str.normalize("NFKC").str.upper().str.rstrip(".")
    if start := table.find("ISO_WEEKSTARTDATE"):
        dated = Dated(table, table.dates(start), table.cells[start], places, (start,))
    else:
        dated = by_week_number(table, "ISO_YEAR", "ISO_WEEK", "iso", places)
    variables = {column: name for name, headers in _CELLS.items() if (column := table.find(*headers))}
    cells = dated.facts(variables, days=7)
    origin = table.find("ORIGIN_SOURCE")
    cells["origin"] = cells["line"].map(table.cells[origin].str.upper()) if origin else ""
    cells = cells[~cells.duplicated([*_REPORT, "variable", "value"]) | (cells["problem"] != "")]
    faults = {
        "the country is not given as a code": ~cells["location"].str.fullmatch("[A-Z0-9]{2,3}"),
        "a count cannot be negative": cells["value"] < 0,
        "an ISO week starts on a Monday": cells["date"].dt.day_name() != "Sunday",
        "two rows of one origin differ for this week": cells.duplicated([*_REPORT, "variable"], keep=False),
    }
    for reason, applies in faults.items():
        cells = with_problem(cells, applies, reason)
    return cells


def _weekly_totals(reports: pd.DataFrame) -> pd.DataFrame:
    positives, cases = reports["flu_positives"], reports["ili_cases"]
    # Some countries write 0 for negatives that they do not report.
    tested = positives + reports["negatives"].where(reports["negatives"] > 0)
    for specimens in (reports["processed"], reports["received"]):
        tested = tested.fillna(specimens.where(_can_hold(specimens, positives)))
    totals = reports[list(_COUNTS)].groupby(_WEEK).sum(min_count=1)
    return totals.assign(
        flu_positivity=100 * _share(positives, tested),
        ili_rate=1000 * _share(cases, reports["outpatients"]),
        ili_incidence=100_000 * _share(cases, reports["population"]),
    )


def _can_hold(whole: pd.Series, part: pd.Series) -> pd.Series:
    return (whole > 0) & (whole >= part)


def _share(part: pd.Series, whole: pd.Series) -> pd.Series:
    """Pool only the reports that give both numbers."""
    usable = _can_hold(whole, part)
    parts, wholes = (counts.where(usable).groupby(_WEEK).sum(min_count=1) for counts in (part, whole))
    return parts / wholes
