import json

import pandas as pd
import pytest

from models.errors import TocsinError
from pipelines.clock import RunTime
from pipelines.ingest import ingest
from pipelines.products.maps.inputs import known_answers, known_reports
from pipelines.sources.occurrences import parse
from tests.support import as_file, at, export, load

PLAIN = "id,disease,lat,lon,date,country\n"


def read(text, *names):
    rows = parse(as_file(text))
    assert set(rows["problem"]) == {""}
    return [[row.content[name] for name in names] for row in rows.itertuples()]


def test_the_compendium_gives_precision_by_level():
    rows = "".join(f"78.1,9.9,{level},2009,chik\n" for level in (-999, 2, 1, 0))
    assert read(f"Longitude,Latitude,Admin,Year,disease\n{rows}", "disease", "date", "precision") == [
        ["chikungunya", "2009", precision] for precision in ("point", "district", "region", "country")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Event ID,Disease,Serotype,lat,lon,Country,observation_date,report_date\n"
        "7,Influenza - Avian,H5N8,54.5,-1.1,U.K. of Great Britain and Northern Ireland,,2017-08-22\n",
        "Id,latitude,longitude,country,localityQuality,observationDate,reportingDate,disease,serotypes\n"
        "7,54.5,-1.1,United Kingdom,Exact,17/08/2017,22/08/2017,Influenza - Avian,H5N8\n",
    ],
)
def test_empres_rows_are_known_from_their_report_date(home, text):
    load(home, text, "occurrences")
    assert known_reports(home, at("2017-08-21")).empty
    found = known_reports(home, at("2017-08-22"))[["report_id", "disease", "country", "feed"]]
    assert found.values.tolist() == [["empres-7", "avian influenza", "GBR", "EMPRES-i"]]


def test_each_healthmap_alert_is_a_report():
    alerts = [
        {"feed": feed, "disease": disease, "date": "2014-03-09 22:50:58-0400"}
        for feed, disease in [("ProMED Mail", "Dengue"), ("Google News", "Avian Cholera")]
    ]
    text = json.dumps([{"lat": "-42.4", "lng": "172.6", "place_basic_type": "c", "alerts": alerts}])
    assert read(text, "feed", "disease", "date", "precision") == [
        ["ProMED Mail", "dengue", "2014-03-09", "country"],
        ["Google News", "avian cholera", "2014-03-09", "country"],
    ]
    with pytest.raises(TocsinError, match="not HealthMap's"):
        parse(as_file('{"error": "no key"}'))


def test_only_bad_coordinates_and_dates_are_quarantined(home):
    good = "".join(f"g{n},dengue,-22.5,17.1,2020,{name}\n" for n, name in enumerate(["NA", "Atlantis"] * 8))
    bad = "a,dengue,,17,2020,\nb,dengue,95,17,2020,\nc,dengue,1,17,4026,\nd,dengue,1,17,soon,\n"
    load(home, PLAIN + good + bad, "occurrences")
    assert export(home, "quarantine")["variable"].tolist() == list("abcd")
    assert export(home, "imported_occurrences")["country"].value_counts().to_dict() == {"NAM": 8}


def test_a_bare_year_stands_at_its_middle_but_never_after_it_was_known(home):
    load(home, f"{PLAIN}a,dengue,1,17,2019,\nb,dengue,1,17,2020,\n", "occurrences", "2020-02-03")
    assert known_reports(home, at("2021-01-01"))["date"].astype(str).tolist() == ["2019-07-01", "2020-02-03"]


def test_an_id_revises_a_report_only_of_the_same_disease(home):
    for row in ("1,dengue,1,17,2019,", "1,dengue,2,17,2019,", "1,cholera,3,17,2019,"):
        load(home, f"{PLAIN}{row}\n", "occurrences")
    found = known_reports(home, RunTime.freeze(None))
    assert found[["report_id", "latitude"]].values.tolist() == [["1", 2], ["1-cholera", 3]]


def test_files_that_number_their_rows_alike_do_not_revise_each_other(home):
    files = [
        ("a.csv", "1,1,2019,"),
        ("b.csv", "1,2,2019,"),
        ("b.csv", "1,3,2020-01-05,"),
        ("corrected.csv", "1,4,2020-01-05,"),
        ("c.csv", "1,5,2021,who\ndengue,17,1,6,2021,moh"),
        ("d.csv", "1,7,2022,who"),
    ]
    for name, row in files:
        ingest(home, "occurrences", as_file(f"disease,lon,id,lat,date,feed\ndengue,17,{row}\n", name))
    found = known_reports(home, RunTime.freeze(None))
    assert dict(found[["report_id", "latitude"]].values) == {"1": 1, "1-b": 4, "1-who": 7, "1-moh": 6}


def test_a_report_date_and_a_species_do_not_make_a_table_empres():
    text = "id,disease,lat,lon,date,report_date,species,evidence\nk1,dengue,3,101,2024,2024-01-05,human,PCR\n"
    assert parse(as_file(text))[["id", "feed", "evidence"]].values.tolist() == [["k1", "imported", "PCR"]]


def test_year_month_and_day_columns_make_one_date():
    rows = "".join(f"dengue,3,101,2024,{rest}\n" for rest in ("1,5", "Nov,20", "3.0,", ",", "2,30"))
    found = parse(as_file(f"disease,lat,lon,year,month,day\n{rows}"))
    assert found["date"].notna().tolist() == (found["problem"] == "").tolist() == [True] * 4 + [False]
    assert [row["date"] for row in found["content"][:4]] == ["2024-01-05", "2024-11-20", "2024-03", "2024"]


def test_a_later_answer_replaces_an_earlier_and_an_unknown_report_is_quarantined(home):
    load(home, f"{PLAIN}007,dengue,1,17,2019,\n", "occurrences")
    answers = {"Ann": "Yes", "bob": "Don’t know", "cy": "UNSURE", "di": ""}
    table = pd.DataFrame({"report_id": "007", "reviewer": list(answers), "answer": list(answers.values())})
    load(home, table, "reviews")
    load(home, "report_id,reviewer,answer\n007,ann,not valid\n7,ann,valid\n", "reviews")
    assert known_answers(home, RunTime.freeze(None))["answer"].tolist() == [
        "invalid",
        "don't know",
        "uncertain",
    ]
    assert export(home, "quarantine")["reason"].tolist() == ["There is no report with this id"]
