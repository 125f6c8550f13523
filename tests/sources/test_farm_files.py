import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.farms.files import READERS
from pipelines.sources.farms.options import FileOptions
from pipelines.sources.farms.records import as_records
from pipelines.sources.tables import delimited, formats

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)

OUTBREAKS = """가축전염병명,농장명,농장소재지,발생일자,진단일,축종,품종,발생두수,진단기관,종식일
고병원성조류인플루엔자,김철수농장,충북 음성군 맹동면 12-3,20240105,20240107,오리,육용오리,-,검역본부,20240220
"""


def read(kind, text, **options):
    return READERS[kind](RawFile("file.csv", text.encode()), FileOptions(**options))


def records_of(**texts):
    return as_records(
        {kind: read(kind, text).drop(columns=["line", "problem"]) for kind, text in texts.items()}
    )


def times(*texts):
    return list(map(pd.Timestamp, texts))


def test_ids_are_text():
    rows = read("moves", "from,to,t\n007,12.0,2024-01-05\n12.10,NA,2024-01-05\n-,3,2024-01-05\n")
    assert rows[["source", "destination"]][:2].to_numpy().tolist() == [["007", "12"], ["12.10", "NA"]]
    assert rows["problem"].tolist() == ["", "", "'from' has no id"]


def test_bad_rows_have_their_line_and_reason():
    rows = read(
        "moves", "source,destination,date\nA,B,4026-01-05\nA,B,soon\nA,B,Ann Lee,2024-01-05\nA,B,20240105\n"
    )
    assert rows[["line", "problem"]].to_numpy().tolist() == [
        [2, "'4026-01-05' in 'date' is not in the years 1950 to 2099"],
        [3, "'soon' in 'date' is not a date"],
        [4, "The row has more cells than the header"],
        [5, ""],
    ]


def test_day_and_month_that_may_be_swapped_are_refused():
    with pytest.raises(TocsinError, match="day or the month first"):
        read("moves", "source,destination,date\nA,B,01/02/2024\nA,B,03/07/2024\n")


@pytest.mark.parametrize(
    "written",
    [
        "2024-01-05T23:30:00Z",
        "2024-01-05 18:30-05:00",
        "2024-01-06 08:30",
        "20240106083000",
        "2024-01-06 오전 8:30",
    ],
)
def test_times_are_in_the_farms_zone(written):
    rows = read("visits", f"vehicle,farm,time\nV1,A,{written}\n", timezone="Asia/Seoul")
    assert rows["time"].tolist() == times("2024-01-06 08:30")


def test_korean_visits_lose_their_drivers_and_masked_vehicles_are_flagged():
    header = "차량번호,운전자,시설번호,방문일자,방문시간,방문목적\n"
    rows = read(
        "visits", f"{header}12가 3456,김철수,7,20240105,0730,사료\n12가****,김철수,7,20240105,0930,사료\n"
    )
    assert rows.iloc[0].tolist() == ["12가3456", "7", *times("2024-01-05 07:30"), "사료", 2, ""]
    assert "masked" in rows["problem"][1]


@pytest.mark.parametrize(("header", "cell"), [("", ""), ("농장번호,", "0042,")])
def test_a_korean_outbreak_finds_its_farm_without_naming_it(header, cell):
    farms = f"{header}농장명,소재지,농장주,연락처,축종,위도,경도\n"
    farms += f"{cell}김철수 농장,충북 음성군  맹동면 12-3,김철수,010-1234-5678,오리,36.9,127.5\n"
    records = records_of(farms=farms, cases=OUTBREAKS)
    assert records.cases["farm_id"].tolist() == records.farms["farm_id"].tolist()
    assert records.cases[["date_suspected", "date_confirmed"]].iloc[0].tolist() == times(
        "20240105", "20240107"
    )
    assert list(records.farms) == ["farm_id", "is_farm", "lat", "lon", "축종"]
    assert not any(
        word in records.cases.to_csv() + records.farms.to_csv() for word in ("김철수", "음성", "010-")
    )


def test_only_impersonal_columns_are_attributes():
    lines = [f"F{n},Ann,Person {n},0770090{n:04},{n}00,{'ab'[n % 2]},feed_mill" for n in range(12)]
    rows = read("farms", "\n".join(["farm_id,owner,who,reach,birds,system,type", *lines, ""]))
    assert list(rows) == ["farm_id", "alias", "is_farm", "birds", "system", "type", "line", "problem"]
    assert rows["birds"][2] == 200


def test_other_facilities_are_not_farms():
    kinds = ["layer", "feedlot", "", "Feed_Mill", "abattoir", "Hatchery", "도축장"]
    rows = read("farms", "farm_id,kind\n" + "".join(f"{n},{kind}\n" for n, kind in enumerate(kinds)))
    assert rows["is_farm"].tolist() == [True] * 3 + [False] * 4


def test_a_farm_listed_twice_is_its_later_row():
    rows = read("farms", "farm_id,x,y\nA,1000,2000\nA,1000,2000\nB,1000,2000\nB,3000,2000\n")
    assert rows[["farm_id", "x"]].to_numpy().tolist() == [["A", 1000], ["B", 3000]]


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        ("-3,54", "swapped"),
        ("127,36", "swapped"),
        ("95,200", "Earth"),
        ("0,0", "sea"),
        ("54,", "Only one"),
        (",", "^$"),
    ],
)
def test_doubtful_coordinates(cells, problem):
    rows = read("farms", f"farm_id,lat,lon\nA,{cells}\nB,54.1,-3\nC,54.2,-3.1\nD,54.3,-2.9\n")
    assert rows["problem"].str.contains(problem)[0]
    assert (rows["problem"][1:] == "").all()


def test_degrees_are_not_taken_for_metres():
    with pytest.raises(TocsinError, match="name them lon and lat"):
        read("farms", "farm_id,x,y\nA,127.1,36.5\n")


def test_culls_come_from_both_files_and_planned_ones_do_not_count():
    records = records_of(
        cases="farm_id,date_confirmed,cull_start,cull_status\nA,2024-01-05,2024-01-06,completed\n"
        "B,2024-01-05,2024-01-09,planned\n",
        culls="farm_id,cull_status,cull_start\nC,in progress,2024-01-07\nD,planned,\n",
    )
    assert records.culls["farm_id"].tolist() == ["A", "C"]


@pytest.mark.parametrize("header", ["date", "date_confirmed", "진단일"])
def test_a_negative_or_suspected_row_is_no_confirmation(header):
    results = ["positive", "Suspected", "의심", "negative", "ruled_out", "음성", "PCR negative"]
    rows = "".join(f"{n},2026-01-09,open,{result}\n" for n, result in enumerate(results))
    cases = records_of(cases=f"farm_id,{header},status,result\n{rows}").cases
    assert cases["date_confirmed"].notna().tolist() == [True, False, False]
    assert cases["date_suspected"][1:].tolist() == times("2026-01-09") * 2


@pytest.mark.parametrize(("header", "cases"), [("date", 0), ("date_confirmed", 1)])
def test_a_confirmed_farm_may_be_cleared_afterwards(header, cases):
    assert len(records_of(cases=f"farm_id,{header},status\nA,2026-01-09,cleared\n").cases) == cases


def test_a_bad_optional_date_loses_no_confirmed_case():
    header = "farm_id,date_suspected,date_confirmed,cull_date\n"
    rows = read("cases", header + "A,soon,2026-01-09,pending\nB,,2026-01-09,9999-01-01\nC,soon,,\n")
    assert (rows["problem"] == "").tolist() == [True, True, False]
    assert rows["date_culled"].isna().all()


def test_a_confirmation_takes_the_date_of_its_own_suspicion():
    rows = "A,2026-01-03,,\nA,,2026-01-10,\nB,2026-01-03,,\nB,,2026-01-05,negative\nB,,2026-01-10,\n"
    cases = records_of(cases="farm_id,date_suspected,date_confirmed,status\n" + rows).cases
    assert cases["farm_id"].tolist() == ["A", "B"]
    assert cases["date_suspected"].tolist() == times("2026-01-03", "NaT")


def test_a_site_that_also_keeps_birds_is_a_farm(caplog):
    kinds = ["layers with egg packing", "hatchery supply flock", "종계/부화", "duck abattoir", "오리 도축장"]
    rows = read("farms", "farm_id,type\n" + "".join(f"{n},{kind}\n" for n, kind in enumerate(kinds)))
    assert rows["is_farm"].tolist() == [True] * 3 + [False] * 2
    assert "facilities, which are not ranked: 2." in caplog.text


def test_a_stocking_period_may_be_open_but_not_backwards():
    rows = read("stocking", "farm_id,date_start,date_end\nA,2024-01-05,\nB,2024-01-05,2024-01-01\n")
    assert rows["problem"].tolist() == ["", "The period ends before it starts"]


def test_a_mapping_wins_over_the_usual_headers():
    text = "farm_id,Betrieb,Befund\n1,A,2024-01-05\n"
    assert (
        read("cases", text, columns={"farm_id": "betrieb", "date_confirmed": "Befund"})["farm_id"][0] == "A"
    )
    with pytest.raises(TocsinError, match="date_confirmed=HEADER"):
        read("cases", text)


ids = st.text("0123456789AB/", min_size=1, max_size=5)
moments = st.datetimes(*(time.to_pydatetime() for time in times("2000", "2030")))


@seeded
@given(
    st.lists(st.tuples(ids, ids, moments), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%Y%m%d%H%M%S", "%d %b %Y %I:%M:%S %p", "%Y-%m-%dT%H:%M:%S+09:00"]),
)
def test_visits_come_back_as_written(visits, separator, spelling):
    written = pd.DataFrame(visits, columns=["vehicle_id", "facility_id", "time"])
    rows = read(
        "visits", written.to_csv(sep=separator, date_format=spelling, index=False), timezone="Asia/Seoul"
    )
    assert rows[list(written)].to_dict() == written.assign(time=written["time"].dt.floor("s")).to_dict()


cells = st.sampled_from(
    ["1", "", " 2 ", "NA", "가", '"a,b"', '"a""b"', '"a"b', 'a"b', '"', ' "a"', '"a\nb"', "\r"]
)


@settings(seeded, max_examples=150)
@given(st.lists(st.tuples(cells, cells), min_size=2, max_size=3), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_a_large_file_is_split_as_a_small_one_is(lines, ending):
    body = ending.join(["\ufeffa,b", "1,2", *map(",".join, lines), ""]).encode()

    def split(rows_at_once):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(delimited, "ROWS_AT_ONCE", rows_at_once)
            try:
                grid = formats.read_grids(RawFile("file.csv", body))[0].cells.fillna("").map(str.strip)
            except TocsinError as error:
                return str(error)
        return grid[(grid != "").any(axis=1)].to_dict()

    assert split(1) == split(100)
