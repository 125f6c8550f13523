import json

import pandas as pd
import pytest

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.weather import hko, hko_feed, open_meteo, parse
from pipelines.sources.weather.variables import VARIABLES
from tests.loopback import Reply
from tests.sources.samples import FIRST_RUN, LATER_RUN, cells, files_before_failure, saved, text

HEADER = "年/Year,月/Month,日/Day,數值/Value,數據完整性/data Completeness"


def monthly_file(title, *rows):
    return "\n".join([title, HEADER, *rows, "", "*** 沒有數據/unavailable", "C 數據完整/data Complete"])


def extract(month):
    day = ["01", "1015.2", " 22.0", " 20.0", " 18.0", " 15.0", " 80", " ***", "Trace"]
    return json.dumps({"stn": {"data": [{"month": month, "dayData": [day, ["Mean/Total", *day[1:]]]}]}})


@pytest.fixture
def observatory(server):
    def answer(request):
        address = request.path + request.query.get("dataType", "")
        title = next(words for code, words in hko.SERIES.values() if code in address)
        return monthly_file(title, "2025,1,31,5,C" if "cloud" in title else "2025,2,28,5,C")

    server.script("/", answer)
    server.script("/extract", lambda request: extract(int(request.path[-6:-4])))
    return hko_feed.Options(
        files_url=server.url, temperature_url=server.url, extract_url=server.url + "/extract"
    )


def test_a_monthly_file_with_its_quirks():
    rows = ["1900,2,28,Trace,C", "1900,2,29,***,", "1900,3,1,12.5,#"]
    facts = parse(RawFile("a.csv", b"\xa8\xca\n" + monthly_file("Daily Total Rainfall (mm)", *rows).encode()))
    assert len(facts) == 2
    assert cells(facts) == [("HK", "rainfall", "1900-02-28", 0.025), ("HK", "rainfall", "1900-03-01", 12.5)]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (text(monthly_file("Daily Grass Minimum Temperature", "2025,1,1,3,C")), "title names none"),
        (text(extract(3), "extract.json"), "states no year"),
        (text('{"daily": {"time": ["2025-01-01"]}}Unexpected error', "a.json"), "Unexpected error"),
        (text('{"error": true, "reason": "Overloaded"}', "a.json"), "Overloaded"),
        (text("date,flu\n2025-01-01,3"), "no weather column"),
        (text("date,rain,rainfall\n2025-01-01,3,4"), "both rainfall"),
        (text("time,rain\n" + "".join(f"2025-01-01T0{hour}:00,1\n" for hour in range(6))), "times in a day"),
    ],
)
def test_refusals(file, cause):
    with pytest.raises(TocsinError, match=cause):
        parse(file)


def test_weekly_columns_never_overwrite_daily_values():
    facts = parse(text("WeekEnd,Max_Temp\n2025-01-04,20\n2025-01-11,21"))
    assert set(zip(facts["variable"], facts["days"], strict=True)) == {("temperature_max_weekly", 7)}


def test_open_meteos_csv_comes_in_standard_units():
    place = "latitude,longitude,elevation,utc_offset_seconds,timezone\n22.3,114.2,30.0,0,GMT\n\n"
    table = (
        "time,temperature_2m_max (°F),precipitation_sum (inch),sunshine_duration (s)\n2025-01-01,68,1,5400"
    )
    facts = parse(text(place + table))
    assert dict(zip(facts["variable"], facts["value"], strict=True)) == {
        "temperature_max": 20,
        "rainfall": 25.4,
        "sunshine": 1.5,
    }


def test_the_extract_fills_only_what_the_monthly_files_lack(client, observatory):
    files = list(hko_feed.fetch(client, observatory, FIRST_RUN))
    assert [parse(file)["variable"].item() for file in files[:9]] == VARIABLES
    february, march = files[9:]
    assert february.name == "dailyExtract_202502.only-cloud.xml"
    assert parse(february).empty
    assert cells(parse(march))[-2:] == [
        ("HK", "humidity", "2025-03-01", 80),
        ("HK", "rainfall", "2025-03-01", 0.025),
    ]


def test_the_extract_stands_in_for_a_monthly_file_that_fails(server, client, observatory):
    server.script("/HKO/ALL/daily_HKO_MSLP", Reply(status=500))
    files = files_before_failure(hko_feed.fetch(client, observatory, LATER_RUN), "pressure: .*HTTP 500")
    assert len(files) == 10
    assert cells(parse(files[8])) == [("HK", "pressure", "2025-02-01", 1015.2)]


def test_open_meteo_loads_history_then_an_overlap(server, client):
    days = {"time": ["2025-03-19", "2025-03-20"], "sunshine_duration": [7200, None]}
    server.script("/", json.dumps({"daily": days}))
    options = open_meteo.Options(url=server.url, latitude=-23.5, longitude=-46.6, location="São Paulo/SP")
    for window in (FIRST_RUN, LATER_RUN):
        (file,) = open_meteo.fetch(client, options, window)
        assert cells(parse(file)) == [("São Paulo/SP", "sunshine", "2025-03-19", 2)]
    assert [request.query["start_date"] for request in server.requests] == ["2015-01-01", "2025-02-13"]


def test_recorded_open_meteo_replies(server, client, real_data):
    folder = real_data / "responses/open-meteo"
    server.script(
        "/",
        (folder / "archive_daily.json").read_bytes(),
        Reply((folder / "error_400.json").read_bytes(), 400),
    )
    options = open_meteo.Options(url=server.url, latitude=52.7, longitude=5.2, location="NL")
    assert ("NL", "rainfall", "2025-11-01", 6.1) in cells(
        parse(*open_meteo.fetch(client, options, FIRST_RUN))
    )
    with pytest.raises(TocsinError, match="Cannot initialize TemperatureUnit"):
        list(open_meteo.fetch(client, options, FIRST_RUN))


def test_every_real_observatory_file_reads_cleanly(real_data):
    facts = pd.concat(parse(saved(path)) for path in (real_data / "forecast/hko_weather").iterdir())
    assert set(facts["problem"]) == {""}
    assert {variable.removesuffix("_weekly") for variable in facts["variable"].unique()} == set(VARIABLES)
