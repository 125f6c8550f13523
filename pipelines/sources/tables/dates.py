"""Dates in their usual spellings. One order of day and month holds for a whole column."""

import pandas as pd

from pipelines.sources.tables.cells import AmbiguousError, once_each, to_ascii

_CLOCK = r"[T ]+(\d\d?:\d\d.*)$"
_BEFORE_CLOCK = r"^.*?[T ]+(\d\d?:\d\d)"
_COMPACT_CLOCK = r"^(\d{8}|\d{4}-\d\d-\d\d)[T ]?(\d\d)(\d\d)(\d\d|)$"
_ZONE = r"[-+Zz]|UTC|GMT"
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_CLEAR_FORMATS = ["%Y-%m-%d", "%d-%b-%Y", "%b-%d-%Y", "%d-%b-%y", "%d%b%Y", "%Y-%b-%d"]
_SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")
_SERIAL = r"[2-6]\d{4}(\.\d+)?"  # 1954 to 2091
_TYPO_SHARE = 0.1


def read_dates(cells: pd.Series) -> pd.Series:
    return once_each(cells, lambda distinct: _days_of(to_ascii(distinct)).dt.normalize())


def read_times(cells: pd.Series, timezone: str = "UTC") -> pd.Series:
    def read(distinct: pd.Series) -> pd.Series:
        text = _with_usual_clocks(to_ascii(distinct))
        clocks = text.str.replace(_BEFORE_CLOCK, r"\1", regex=True).where(text.str.contains(":"), "00:00")
        times = _days_of(text) + once_each(clocks, _read_clocks)
        has_zone = clocks.str.contains(_ZONE)
        moved = times[has_zone & (times.dt.year < 9999)].dt.tz_localize("UTC").dt.tz_convert(timezone)
        return times.mask(has_zone, moved.dt.tz_localize(None))

    return once_each(cells, read)


def _with_usual_clocks(text: pd.Series) -> pd.Series:
    text = text.str.replace(_COMPACT_CLOCK, r"\1 \2:\3:\4", regex=True).str.removesuffix(":")
    if text.str.isascii().all():
        return text
    return text.str.replace("오전 ?(.*)", r"\1 AM", regex=True).str.replace(
        "오후 ?(.*)", r"\1 PM", regex=True
    )


def _days_of(text: pd.Series) -> pd.Series:
    return once_each(text.str.replace(_CLOCK, "", regex=True), _read_days)


def _read_clocks(clocks: pd.Series) -> pd.Series:
    moments = pd.to_datetime("2000-01-01 " + clocks, format="mixed", utc=True, errors="coerce")
    return (moments - pd.Timestamp("2000-01-01", tz="UTC")).dt.as_unit("us")


def _read_days(written: pd.Series) -> pd.Series:
    text = written.str.lower()
    for pattern, replacement in [
        (_WEEKDAY, ""),
        (r"(\d)(st|nd|rd|th)", r"\1"),
        (r"([a-z]{3})[a-z]+", r"\1"),
        (r"^(\d{4})(\d\d)(\d\d)(\.0)?$", r"\1-\2-\3"),
        (r"[-/., 年月日년월일]+", "-"),
    ]:
        text = text.str.replace(pattern, replacement, regex=True)
    text = text.str.strip("-")
    serials = written.where(written.str.fullmatch(_SERIAL)).astype(float)
    days = (_SPREADSHEET_EPOCH + pd.to_timedelta((serials * 86400).round(), unit="s")).dt.as_unit("us")
    days = _fill(days, text, _CLEAR_FORMATS)
    day_first = _fill(days, text, ["%d-%m-%Y", "%d-%m-%y"])
    month_first = _fill(days, text, ["%m-%d-%Y", "%m-%d-%y"])
    return day_first if day_first.equals(month_first) else _choose_order(written, day_first, month_first)


def _fill(days: pd.Series, text: pd.Series, formats: list[str]) -> pd.Series:
    for spelling in formats:
        if days.notna().all():
            break
        read = pd.to_datetime(text[days.isna()], format=spelling, errors="coerce").dt.as_unit("us")
        days = days.fillna(read[read.dt.year >= 1000])
    return days


def _choose_order(written: pd.Series, day_first: pd.Series, month_first: pd.Series) -> pd.Series:
    only_day_first = written[day_first.notna() & month_first.isna()]
    only_month_first = written[month_first.notna() & day_first.isna()]
    fewer, more = sorted([len(only_day_first), len(only_month_first)])
    if fewer > more * _TYPO_SHARE:
        raise AmbiguousError(
            f"{only_day_first.iloc[0]!r} has the day first and {only_month_first.iloc[0]!r} the month. "
            "Write dates as YYYY-MM-DD."
        )
    if more:
        return day_first if len(only_day_first) == more else month_first
    regular = [days for days in (day_first, month_first) if _is_regular(days)]
    if len(regular) == 1:
        return regular[0]
    example = written[day_first.notna() & (day_first != month_first)].iloc[0]
    raise AmbiguousError(f"{example!r} may have the day or the month first. Write dates as YYYY-MM-DD.")


def _is_regular(days: pd.Series) -> bool:
    steps = days.dropna().drop_duplicates().sort_values().diff().dt.days.dropna()
    return len(steps) > 0 and bool((steps == 1).all() or (steps.min() == 7 and (steps % 7 == 0).all()))
