import datetime as dt
import io
import json

import pandas as pd
import pytest

from models.errors import TocsinError
from pipelines.sources.ili import flunet_feed, parse
from tests.sources.samples import FIRST_RUN, LATER_RUN, cells, files_before_failure, text

FLUNET = """COUNTRY_CODE,ISO2,ISO_WEEKSTARTDATE,ORIGIN_SOURCE,SPEC_PROCESSED_NB,INF_ALL,INF_NEGATIVE
NAM,NA,2020-12-28,SENTINEL,99,10,30
NAM,NA,2020-12-28,NONSENTINEL,60,5,0
NAM,NA,2020-12-28,NOTDEFINED,1,2,
X09,,2021-01-04,SENTINEL,,7,
"""
TOTALS = [
    ("NAM", "flu_positives", "2021-01-03", 17),
    ("X09", "flu_positives", "2021-01-10", 7),
    ("NAM", "flu_positivity", "2021-01-03", 15),
]
FLUID = """ISO2,ISO_YEAR,ISO_WEEK,ORIGIN_SOURCE,AGEGROUP_CODE,{cases},ILI_OUTPATIENTS,ILI_POP_COV
NA,2020,53,SENTINEL,0TO4,8,100,
NA,2020,53,SENTINEL,{total},20,400,100000
NA,2020.0,5.3E+01,NONSENTINEL,{total},5,,
"""
RECORDS = json.loads(pd.read_csv(io.StringIO(FLUNET)).to_json(orient="records"))


def reply(records=RECORDS, **more):
    return json.dumps({"@odata.count": len(records), "value": records} | more)


@pytest.mark.parametrize("download", [FLUNET, reply(), FLUNET + FLUNET.splitlines()[1]])
def test_origins_are_added_once_and_positivity_pools_those_with_a_denominator(download):
    assert cells(parse(text(download))) == TOTALS


@pytest.mark.parametrize(("cases", "total"), [("ILI_CASES", "All"), ("ILI_CASE", "ALL")])
def test_fluid_in_either_spelling_for_namibias_week_53(cases, total):
    assert cells(parse(text(FLUID.format(cases=cases, total=total)))) == [
        ("NA", "ili_cases", "2021-01-03", 25),
        ("NA", "ili_rate", "2021-01-03", 50),
        ("NA", "ili_incidence", "2021-01-03", 20),
    ]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("NAM,NA,2020-12-28,OTHER,,many,", "'many' in 'INF_ALL' is not a number"),
        ("NAM,NA,2020-12-28,OTHER,,-3,", "a count cannot be negative"),
        ("NAM,NA,2020-12-28,SENTINEL,99,11,30", "two rows of one origin differ for this week"),
    ],
)
def test_a_bad_report_never_leaves_a_partial_total(row, problem):
    facts = parse(text(FLUNET + row))
    assert cells(facts) == [TOTALS[1]]
    assert set(facts["problem"]) == {"", problem}


def test_a_country_code_has_one_spelling_and_other_text_is_quarantined():
    facts = parse(text(FLUNET.replace("NAM", "nam.", 1) + "<b>ZAF</b>,ZA,2021-01-04,SENTINEL,,3,"))
    assert cells(facts) == TOTALS
    assert facts["problem"].iloc[-1] == "the country is not given as a code"


def test_rows_with_nothing_usable_are_all_quarantined_or_blank():
    header = FLUNET.splitlines()[0]
    assert set(parse(text(f"{header}\nNAM,NA,2021-01-05,,,3,\n"))["problem"]) == {
        "an ISO week starts on a Monday"
    }
    assert parse(text(f"{header}\nNAM,NA,2021-01-04,,,,\n")).empty


@pytest.mark.parametrize(
    ("download", "cause"),
    [
        (reply()[:-30], "not whole JSON"),
        (reply(**{"@odata.count": 9}), "cut short after 4 rows"),
        (reply(**{"@odata.nextLink": "more"}), "cut short"),
        (reply([]), "no rows"),
        ('{"value": 3}', "not a list of rows"),
        ('{"message": "Bad filter"}', "Bad filter"),
        (FLUNET[:-12], "middle of a row"),
        (FLUID.format(cases="ILI_CASES", total="5TO14"), "no row for all ages"),
    ],
)
def test_refusals(download, cause):
    with pytest.raises(TocsinError, match=cause):
        parse(text(download))


def test_the_feed_pages_by_years_then_asks_only_for_recent_ones(server, client):
    server.script("/VIW_FNT", reply([]), reply())
    server.script("/VIW_FID_EPI", reply([]))
    options = flunet_feed.Options(url=server.url, countries=["NAM"], history_from=dt.date(2016, 6, 1))
    (file,) = flunet_feed.fetch(client, options, FIRST_RUN)
    assert cells(parse(file)) == TOTALS
    list(flunet_feed.fetch(client, options, LATER_RUN))
    assert [request.query["$filter"] for request in server.requests if request.path == "/VIW_FNT"] == [
        f"COUNTRY_CODE eq 'NAM' and ISO_YEAR ge {year} and ISO_YEAR le {year + 4}"
        for year in (2016, 2021, 2024)
    ]


def test_an_unknown_country_is_named_and_costs_no_other(server, client):
    server.script("/", lambda request: reply(RECORDS if "NAM" in request.query["$filter"] else []))
    options = flunet_feed.Options(
        url=server.url, countries=["NMB", "NAM"], datasets=["flunet"], years_per_page=50
    )
    assert len(files_before_failure(flunet_feed.fetch(client, options, FIRST_RUN), "no rows for NMB")) == 1


def test_the_real_dictionary_lists_the_columns_that_are_read(real_data):
    fields = pd.read_csv(real_data / "responses/who-flunet/field_dictionary.csv").groupby("TableName")
    labels = {"COUNTRY_CODE": "NAM", "ISO_WEEKSTARTDATE": "2021-01-04", "AGEGROUP_CODE": "All"}
    found = {
        view: set(parse(text(reply([{name: labels.get(name, 5) for name in names}])))["variable"])
        for view, names in fields["FieldName"]
    }
    assert found["VIW_FNT"] == {"flu_positives", "flu_a_positives", "flu_b_positives", "flu_positivity"}
    assert found["VIW_FID_EPI"] == {"ili_cases", "ari_cases", "sari_cases", "ili_rate", "ili_incidence"}
