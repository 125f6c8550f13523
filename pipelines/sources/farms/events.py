"""Readers of what happened at farms. Each returns the columns that it names, with `line` and `problem`."""

import pandas as pd

from pipelines.sources.base import RawFile
from pipelines.sources.farms import headers
from pipelines.sources.farms.options import FileOptions
from pipelines.sources.farms.sheet import Sheet
from pipelines.sources.tables.cells import once_each

_NOT_DONE = "plan|schedul|pending|propos|await|cancel|^not |예정|계획|대기|취소"
_CLEARED = "^(?:cleared|negat|ruled out|discarded|refuted)|^음성"
_MASKED = r"[*＊○●◯□■×]|##|\?\?|[Xx]{3}$|[가-힣]\d*[XxOo]+\d*$"
_TIME_OF_DAY = r"((오전|오후) ?)?\d\d?:\d\d.*|\d{4}|\d{6}"


def read_cases(file: RawFile, options: FileOptions) -> pd.DataFrame:
    """`farm_id, date_confirmed, date_suspected, date_specimen, date_culled, disease, is_cleared`."""
    sheet = Sheet(file, headers.CASES, options)
    ids = sheet.farm_ids()
    sheet.header("date_confirmed")
    dates = {
        name: sheet.dates(name, required=False)
        for name in ("date_confirmed", "date_suspected", "date_specimen")
    }
    sheet.flag(pd.DataFrame(dates).isna().all(axis=1), "The case has no date")
    culled = sheet.dates("date_culled", required=False).where(_is_done(sheet))
    # A confirmed farm is also called cleared once it has been emptied and cleaned.
    is_cleared = sheet.text("case_status").str.lower().str.contains(_CLEARED) & dates["date_confirmed"].isna()
    others = {"date_culled": culled, "disease": sheet.text("disease"), "is_cleared": is_cleared}
    return sheet.rows({"farm_id": ids, **dates, **others})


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
    """`farm_id, date`. A planned cull gives no row."""
    sheet = Sheet(file, headers.CULLS, options)
    rows = sheet.rows({"farm_id": sheet.farm_ids(), "date": sheet.dates("date")})
    return rows[_is_done(sheet).to_numpy()].reset_index(drop=True)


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
