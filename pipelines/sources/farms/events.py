"""Readers of what happened at farms. Each returns the columns that it names, with `line` and `problem`."""

import pandas as pd

from pipelines.sources.base import RawFile
from pipelines.sources.farms import headers
from pipelines.sources.farms.options import FileOptions
from pipelines.sources.farms.sheet import Sheet
from pipelines.sources.tables.cells import once_each

_CANCELLED = "cancel|취소"
_NOT_DONE = f"plan|schedul|pending|propos|await|^not |예정|계획|대기|{_CANCELLED}"
_NEGATIVE = "negat|^neg$|ruled out|discarded|refuted|not detected|false positive|음성"
_SUSPECTED = "suspect|suspic|unconfirmed|not confirmed|inconclusive|under investigation|의심|의사|검사 ?중"
_POSITIVE = "^(?:positive|양성)|positive.*negat|negat.*positive"
_PLAIN_DATES = ["date", "발생일자", "발생일"]
_MASKED = r"[*＊○●◯□■×]|##|\?\?|[Xx]{3}$|[가-힣]\d*[XxOo]+\d*$"
_TIME_OF_DAY = r"((오전|오후) ?)?\d\d?:\d\d.*|\d{4}|\d{6}"


def read_cases(file: RawFile, options: FileOptions) -> pd.DataFrame:
    """`farm_id, date_confirmed, date_suspected, date_specimen, date_culled, disease, is_cleared`."""
    sheet = Sheet(file, headers.CASES, options)
    ids = sheet.farm_ids()
    sheet.header("date_confirmed")
    confirmed = sheet.dates("date_confirmed", required=False)
    # No confirmed case is lost for the sake of an optional cell.
    suspected, specimen = (
        sheet.dates(name, required=False, excused=confirmed.notna())
        for name in ("date_suspected", "date_specimen")
    )
    sheet.flag(confirmed.isna() & suspected.isna() & specimen.isna(), "The case has no date")
    culled = sheet.dates("date_culled", required=False, excused=sheet.filled(True, "bool"))
    is_cleared, is_suspected = _verdicts(sheet, confirmed, options)
    is_unconfirmed = is_cleared | is_suspected
    dates = {
        "date_confirmed": confirmed.mask(is_unconfirmed),
        "date_suspected": suspected.fillna(confirmed.where(is_unconfirmed & specimen.isna())),
        "date_specimen": specimen,
    }
    culled = culled.where(_is_done(sheet))
    others = {"date_culled": culled, "disease": sheet.text("disease"), "is_cleared": is_cleared}
    return sheet.rows({"farm_id": ids, **dates, **others})


def _verdicts(sheet: Sheet, confirmed: pd.Series, options: FileOptions) -> tuple[pd.Series, pd.Series]:
    """Return which rows are cleared, and which only suspected. A file may have a status and a result."""
    usual = [] if "case_status" in options.columns else map(sheet.table.find, headers.CASES["case_status"])
    columns = ({*usual} - {*sheet.columns.values()}) | {sheet.columns.get("case_status")}
    # Beside a date of confirmation, "cleared" and "pending" speak of the farm's emptying and cleaning.
    is_open = confirmed.isna() | (sheet.header("date_confirmed") in map(sheet.table.find, _PLAIN_DATES))
    is_cleared = is_suspected = sheet.filled(False, "bool")
    for column in filter(None, columns):
        said = sheet.table.names(column).str.lower().str.replace("[_-]", " ", regex=True)
        said = said.mask(said.str.contains(_POSITIVE), "")
        is_cleared = is_cleared | said.str.contains(_NEGATIVE) | (is_open & said.str.contains("^cleared"))
        is_waiting = is_open & said.str.contains("pending|await") & ~said.str.contains("cull|^confirmed")
        is_suspected = is_suspected | said.str.contains(_SUSPECTED) | is_waiting
    return is_cleared, is_suspected


def read_visits(file: RawFile, options: FileOptions) -> pd.DataFrame:
    """`vehicle_id, facility_id, time, purpose`."""
    sheet = Sheet(file, headers.VISITS, options)
    vehicles = once_each(sheet.ids("vehicle_id"), _unspaced_plates)
    sheet.flag(
        once_each(vehicles, lambda distinct: distinct.str.contains(_MASKED)),
        "The vehicle number is masked, and tracing it would join unrelated vehicles. Ask for whole numbers",
    )
    return sheet.rows(
        {
            "vehicle_id": vehicles,
            "facility_id": sheet.farm_ids("facility_id"),
            "time": _visit_times(sheet),
            "purpose": once_each(sheet.text("purpose"), lambda distinct: distinct.str.lower()),
        }
    )


def read_moves(file: RawFile, options: FileOptions) -> pd.DataFrame:
    """`source, destination, date`."""
    sheet = Sheet(file, headers.MOVES, options)
    ends = {name: sheet.ids(name) for name in ("source", "destination")}
    return sheet.rows(ends | {"date": sheet.dates("date")})


def read_stocking(file: RawFile, options: FileOptions) -> pd.DataFrame:
    """`farm_id, start, end`. A period that still runs has no end."""
    sheet = Sheet(file, headers.STOCKING, options)
    ids, start, end = sheet.farm_ids(), sheet.dates("start"), sheet.dates("end", required=False)
    sheet.flag(end < start, "The period ends before it starts")
    return sheet.rows({"farm_id": ids, "start": start, "end": end})


def read_culls(file: RawFile, options: FileOptions) -> pd.DataFrame:
    """`farm_id, date, is_cancelled`. A planned cull gives no row."""
    sheet = Sheet(file, headers.CULLS, options)
    ids, dates = sheet.farm_ids(), sheet.dates("date")
    is_cancelled = sheet.text("cull_status").str.lower().str.contains(_CANCELLED) & dates.notna()
    rows = sheet.rows({"farm_id": ids, "date": dates, "is_cancelled": is_cancelled})
    return rows[(_is_done(sheet) | is_cancelled).to_numpy()].reset_index(drop=True)


def _is_done(sheet: Sheet) -> pd.Series:
    return ~sheet.text("cull_status").str.lower().str.contains(_NOT_DONE)


def _unspaced_plates(vehicles: pd.Series) -> pd.Series:
    """A Korean plate is written with or without spaces."""
    return vehicles.mask(vehicles.str.contains(r"\d ?[가-힣]"), vehicles.str.replace(" ", ""))


def _visit_times(sheet: Sheet) -> pd.Series:
    if "date" in sheet:
        if "time" not in sheet:
            return sheet.times("date")
        clocks = sheet.table.cells[sheet.header("time")]
        if (clocks.str.fullmatch(_TIME_OF_DAY) | (clocks == "")).mean() > 0.5:
            sheet.join("date", "time")
    return sheet.times("time")
