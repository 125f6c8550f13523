"""The simulated world as each source would publish it, with a few bad values for the gate to catch."""

import datetime as dt
import json
from collections.abc import Iterator

import pandas as pd

from pipelines.demo import world
from pipelines.demo.farms import farm_files, next_weeks_farm_files
from pipelines.demo.maps import occurrence_files
from pipelines.demo.news import news_file
from pipelines.demo.wikipedia import ROWS, ROWS_A_WEEK, next_weeks_edits, official_file, wikipedia_file
from pipelines.sources.base import RawFile
from pipelines.sources.weather.hko import SERIES

TERMS = ["flu", "fever", "cough", "流感"]
BAD_WEEK = 30


def simulated_files(today: dt.date) -> Iterator[tuple[str, RawFile]]:
    """Yield each source's name with a file that it would have released by today."""
    yield "trends", trends_export(1, world.START, world.START + dt.timedelta(weeks=130))
    yield from influenza_files(today)
    yield "news", news_file(today)
    yield "wikipedia", wikipedia_file(today)
    yield "official", official_file(today)
    yield from farm_files(today)


def next_weeks_files(today: dt.date) -> Iterator[tuple[str, RawFile]]:
    """The same for the week that follows a demo of today."""
    yield from influenza_files(today + dt.timedelta(weeks=1))
    yield "news", news_file(today, "next_week")
    yield "wikipedia", next_weeks_edits(today)
    yield "official", official_file(today, ROWS + ROWS_A_WEEK)
    yield "occurrences", occurrence_files(today + dt.timedelta(weeks=1), week=1)[1]
    yield from next_weeks_farm_files(today)


def influenza_files(today: dt.date) -> Iterator[tuple[str, RawFile]]:
    yield "ili", flu_express(today)
    for variable, values in world.weather(today - dt.timedelta(days=2)).items():
        yield "weather", observatory_file(str(variable), values)
    yield "trends", trends_export(2, world.START + dt.timedelta(weeks=104), today - dt.timedelta(days=1))
    yield "pageviews", pageviews_reply(today)


def flu_express(today: dt.date) -> RawFile:
    rate = world.clinic_rate(today - dt.timedelta(days=5))
    table = pd.DataFrame(
        {
            "Year": rate.index.year,
            "Week": (rate.index.day_of_year - 1) // 7 + 1,
            "From": (rate.index - pd.Timedelta(days=6)).strftime("%d/%m/%Y"),
            "To": rate.index.strftime("%d/%m/%Y"),
            "ILI_FMC": rate.astype(str).to_numpy(),
            "ILI_PMP": (20 + 4 * rate).round(1).astype(str).to_numpy(),
        }
    )
    table.loc[BAD_WEEK, "ILI_FMC"] = "-4.2"
    table.loc[BAD_WEEK + 1, "ILI_PMP"] = "3O.5"
    return RawFile("simulated_flux_data.csv", table.to_csv(index=False, lineterminator="\r\n").encode())


def observatory_file(variable: str, values: pd.Series) -> RawFile:
    code, title = SERIES[variable]
    if variable == "humidity":
        values = values.mask(values.index == values.index[7 * BAD_WEEK], 830)
    if variable == "sunshine":
        values = values.iloc[:-60]  # A stale series, for the run to drop and name.
    lines = [
        "模擬數據",
        f"Simulated {title} at the Hong Kong Observatory",
        "年/Year,月/Month,日/Day,數值/Value,數據完整性/data Completeness",
        *(
            f"{day.year},{day.month},{day.day},{value},C"
            for day, value in zip(values.index, values, strict=True)
        ),
        "",
        "*** 沒有數據/unavailable",
        "C 數據完整/data Complete",
    ]
    return RawFile(f"simulated_daily_HKO_{code}_ALL.csv", "\n".join(lines).encode("utf-8-sig"))


def trends_export(number: int, start: dt.date, end: dt.date) -> RawFile:
    weeks = pd.DataFrame(
        {f"{term}: (Hong Kong)": world.whole_weeks(world.interest(term, end)) for term in TERMS}
    )
    weeks = weeks[weeks.index > pd.Timestamp(start)]
    scaled = (100 * weeks / weeks.max(axis=None)).round().astype(int)
    table = scaled.set_axis(scaled.index - pd.Timedelta(days=6)).to_csv(index_label="Week")
    return RawFile(f"simulated_multiTimeline_{number}.csv", f"Category: All categories\n\n{table}".encode())


def pageviews_reply(today: dt.date) -> RawFile:
    views = (400 * world.interest("Influenza", today - dt.timedelta(days=1))).round().astype(int)
    page = {"project": "en.wikipedia", "article": "Influenza", "granularity": "daily", "agent": "user"}
    items = [page | {"timestamp": f"{day:%Y%m%d}00", "views": count} for day, count in views.items()]
    return RawFile("simulated_pageviews.json", json.dumps({"items": items}).encode())
