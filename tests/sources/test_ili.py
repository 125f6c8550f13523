import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import TocsinError
from pipelines.sources.dated import COLUMNS
from pipelines.sources.ili import chp, fluview, parse
from tests.loopback import Reply
from tests.sources.samples import FIRST_RUN, cells, files_before_failure, saved, text

FLU_EXPRESS = (
    "Year,Week,From,To,{},ILI_PMP\n2021,1,27/12/2020,02/01/2021,1.5,\n2021,2,03/01/2021,09/01/2021,2,30\n"
)
FLUVIEW = """PERCENTAGE OF VISITS
REGION TYPE,REGION,YEAR,WEEK,% WEIGHTED ILI,%UNWEIGHTED ILI,ILITOTAL
National,X,2020,53,1.5,1.6,900
States,New York,2021,1,X,2.5,80
States,New York,2021,53,X,9,80
"""


def snapshot(request):
    signal, level = request.query["signal"], request.query["geo_type"]
    place = {"nation": "us", "hhs": "4", "state": "ny_minus_nyc"}[level]
    rows = [
        f"{signal},2025-03-14T17:00:00Z,{level},{place},{age},source,2025-03-08,3.5" for age in ("all", "0-4")
    ]
    return "\n".join(
        ["signal,report_time,geo_type,geo_value,age_group,fill_method,reference_time,value", *rows]
    )


@pytest.mark.parametrize("header", ["ILI_GOPC", "ILI_FMC"])
def test_flu_express_under_either_column_name(header):
    assert cells(parse(text(FLU_EXPRESS.format(header)))) == [
        ("HK", "clinic_rate", "2021-01-02", 1.5),
        ("HK", "clinic_rate", "2021-01-09", 2),
        ("HK", "ili_pmp", "2021-01-09", 30),
    ]


def test_mmwr_week_53_is_hong_kongs_week_1_and_exists_only_in_its_years():
    facts = parse(text(FLUVIEW))
    assert cells(facts) == [
        ("National", "wili", "2021-01-02", 1.5),
        ("National", "ili", "2021-01-02", 1.6),
        ("New York", "ili", "2021-01-09", 2.5),
    ]
    assert facts["problem"].iloc[-1] == "'2021 week 53' is not a date"


def test_a_plain_table_may_hold_several_releases():
    facts = parse(
        text("Week Ending,Region,Cases,Published\n2024-01-07,NA,3,2024-01-10\n2024-01-07,NA,4,2024-01-17")
    )
    assert list(facts.columns) == COLUMNS
    assert cells(facts) == [("NA", "value", "2024-01-07", 3), ("NA", "value", "2024-01-07", 4)]
    assert facts["released"].astype(str).tolist() == ["2024-01-10", "2024-01-17"]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Woche bis,Fälle\n2024-01-06,3", [("all", "value", "2024-01-06", 3)]),
        ("week_start,week,visits,note\n2024-01-01,1,3,ok", [("all", "value", "2024-01-07", 3)]),
        ("date,A,B\n2024-01-06,1,2", [("all", "A", "2024-01-06", 1), ("all", "B", "2024-01-06", 2)]),
    ],
)
def test_finding_the_date_and_the_value(table, expected):
    assert cells(parse(text(table))) == expected


def test_one_column_settles_the_decimal_mark_of_another():
    assert parse(text("date;a;b\n2024-01-06;1,234;0,5"))["value"].tolist() == [1.234, 0.5]


def test_every_unreadable_cell_is_kept_with_its_line_and_reason():
    rows = ["2024-01-06,a,1", "2024-02-30,a,2", "2024-01-13,a,many", "2024-01-20,a,", "2024-01-27,a,1,5"]
    facts = parse(text("\n".join(["date,location,value", *rows, "2024-02-03,,4", "some time soon,a,5"])))
    assert dict(zip(facts["line"], facts["problem"], strict=True)) == {
        2: "",
        3: "'2024-02-30' is not a date",
        4: "'many' in 'value' is not a number",
        6: "the row has more cells than the header",
        7: "the row names no place",
        8: "'some time soon' is not a date",
    }


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("date,value\n2024-01-01,1\n2024-01-02,2", "daily data"),
        ("date,value\n2024-01-01,1\n2024-02-01,2\n2024-03-01,2", "monthly data"),
        ("year,week,value\n2024,1,1\n2024,2,2", "column 'week'.*week numbers"),
        ("date,note\n2024-01-06,quiet", "no column of numbers"),
    ],
)
def test_refusals(table, cause):
    with pytest.raises(TocsinError, match=cause):
        parse(text(table))


@given(
    st.lists(st.sampled_from(["2024-01-06", "1/2/24", "3", "1,5", "x", ",", ";", '"', "\n", " ", "\0", "é"]))
)
def test_any_text_is_read_or_refused_in_one_line(pieces):
    try:
        facts = parse(text("date,value\n" + "".join(pieces)))
    except TocsinError as error:
        assert "\n" not in str(error)
    else:
        assert facts.loc[facts["problem"] == "", ["date", "value"]].notna().all(axis=None)


def test_chp_feed_retries_and_a_maintenance_page_is_named(server, client):
    server.script("/", Reply(status=503), FLU_EXPRESS.format("ILI_FMC"), "<html>Under maintenance</html>")
    good, bad = (next(chp.fetch(client, chp.Options(url=server.url), FIRST_RUN)) for _ in range(2))
    assert len(parse(good)) == 3
    with pytest.raises(TocsinError, match=r"web page.*Under maintenance"):
        parse(bad)


def test_fluview_feed_uses_the_downloads_names_and_outlives_one_failure(server, client):
    server.script("/", snapshot, Reply(status=400), snapshot)
    options = fluview.Options(url=server.url, levels=["nation", "hhs", "state"], pause_seconds=0)
    files = files_before_failure(fluview.fetch(client, options, FIRST_RUN), "ili-nation: .*HTTP 400")
    facts = pd.concat(map(parse, files))
    series = [("National", "wili"), ("Region 4", "wili"), ("Region 4", "ili"), ("New York", "ili")]
    assert cells(facts) == [(*key, "2025-03-08", 3.5) for key in series]
    assert set(facts["released"]) == {pd.Timestamp("2025-03-14")}


def test_fluview_sends_its_key_in_a_header_and_needs_no_pause(server, client):
    server.script("/", snapshot)
    options = fluview.Options(url=server.url, levels=["nation", "hhs", "state"], key="s3cret")
    files = list(fluview.fetch(client, options, FIRST_RUN))
    assert [request.headers["token"] for request in server.requests] == ["s3cret"] * 5
    assert server.requests[-1].time - server.requests[0].time < options.pause_seconds
    assert "s3cret" not in f"{files} {options} {options.model_dump_json()} {server.requests[0].query}"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply('{"detail": "s3cret is over its limit"}', status=429), "HTTP 429"),
        (Reply('{"detail": "unknown key s3cret"}'), "sent the key back"),
        (Reply(status=302, headers={"Location": "/elsewhere"}), "HTTP 302"),
    ],
)
def test_the_key_reaches_no_message_file_or_other_address(server, client, caplog, reply, cause):
    server.script("/", reply)
    with pytest.raises(TocsinError, match=cause) as failure:
        next(fluview.fetch(client, fluview.Options(url=server.url, key="s3cret"), FIRST_RUN))
    assert "s3cret" not in str(failure.value) + caplog.text
    assert {request.path for request in server.requests} == {"/"}


def test_a_snapshot_leaves_old_weeks_undated_but_an_archive_keeps_its_releases():
    def releases(*versions):
        rows = [f"ili,{reported},state,pa,{week},2" for reported, week in versions]
        facts = parse(text("\n".join(["signal,report_time,geo_type,geo_value,reference_time,value", *rows])))
        return [None if pd.isna(day) else str(day.date()) for day in facts["released"]]

    old, new = ("2025-03-14", "2011-01-08"), ("2025-03-14", "2025-03-01")
    assert releases(old, new) == [None, "2025-03-14"]
    assert releases(("2011-01-14", "2011-01-08"), old) == ["2011-01-14", "2025-03-14"]


def test_real_flu_express_editions_agree(real_data):
    excel, csv = (
        parse(saved(real_data / "forecast/hk_ili" / name)).set_index(["variable", "date"])
        for name in ("flux_data_2020w8.xlsx", "flux_data_2025w11.csv")
    )
    assert set(excel["problem"]) == set(csv["problem"]) == {""}
    assert excel.loc["clinic_rate", "value"].iloc[-1] == 1.2
    # The later edition has more decimals, and revises some weeks.
    usual_difference = (excel["value"] - csv["value"]).dropna().abs().groupby("variable").median()
    assert len(usual_difference) == 27
    assert usual_difference.max() < 0.01


def test_real_fluview_download_matches_the_tidy_series(real_data):
    download = parse(saved(real_data / "forecast/us_argo/ILINet.csv")).query("variable == 'wili'")
    tidy = parse(saved(real_data / "forecast/series/us_wili_2004_2015.csv"))
    assert download.set_index("date")["value"][tidy["date"]].tolist() == tidy["value"].tolist()
