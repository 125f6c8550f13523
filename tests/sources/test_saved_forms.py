"""Slips that editors and spreadsheets leave in a file, across the importers."""

import json

import pytest

from models.errors import TocsinError
from pipelines.sources.borders import read_units
from tests.news import item, rss
from tests.sources.samples import parse, zipped

CORRECTION = {
    **dict.fromkeys(["event_id", "reviewer", "lead"], "a"),
    **dict.fromkeys(["disease", "country", "changes"]),
    **{"made_at": "2024-03-02T10:00:00", "documents": ["a"], "alone": []},
}
MONTHLY = {"project": "en", "article": "Flu", "timestamp": "2024010100", "views": 1, "granularity": "monthly"}


@pytest.mark.parametrize(
    ("source", "body", "cause"),
    [
        ("weather", b'```json\n{"daily": {}}\n```', "code fence"),
        ("occurrences", b'// Saved today\r\n[\r\n {"alerts": []}]', "comment"),
        ("ili", b'[{"date": "2024-01-06", "value": 1}]', "has no 'value'"),
        ("ili", b"%PDF-1.4", "is a PDF"),
        ("ili", zipped({"flu.csv": "date,value"}), "zip archive.*Unpack it"),
        ("news", zipped({"word/document.xml": ""}), "Office file"),
        ("news", rss(item("&#xD83D;&#xDE37;", "")).encode(), "is no character"),
        ("news", rss(item("&#99999999999;", "")).encode(), "code such as"),
        ("pageviews", json.dumps({"items": [MONTHLY]}).encode(), "granularity is 'monthly'"),
        ("corrections", json.dumps(CORRECTION | {"made_at": "2 March"}).encode(), "made_at: "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_wrong_kind_of_file_is_refused_with_the_cause(source, body, cause):
    with pytest.raises(TocsinError, match=cause):
        parse(source, body)


def test_a_correction_may_have_a_byte_order_mark():
    assert parse("corrections", json.dumps(CORRECTION).encode("utf-8-sig"))["content"].item() == CORRECTION


def test_ilinet_is_national_without_its_region_type():
    rows = parse("ili", b"REGION,YEAR,WEEK,% WEIGHTED ILI\nX,2024,1,5.5\n")
    assert rows["location"].tolist() == ["National"]


def test_an_id_that_a_spreadsheet_rounded_goes_to_quarantine():
    rows = parse("moves", b"source,destination,date\n4.10203E+11,7,2024-01-06\n12E4,7,2024-01-06\n")
    assert ["has rounded" in problem for problem in rows["problem"]] == [True, False]


def test_a_kind_of_farm_takes_its_commonest_spelling():
    kinds = ["DUCK", "Duck", "Duck", "duck.", "<100", ">100"]
    body = "farm_id,x,y,type\n" + "".join(f"F{n},1000,{n}000,{kind}\n" for n, kind in enumerate(kinds))
    assert parse("farms", body.encode())["type"].tolist() == [*["Duck"] * 4, "<100", ">100"]


def test_a_unit_is_one_however_its_accents_are_stored(tmp_path):
    area = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}
    features = [
        {"properties": {"country": "BR", "unit": u}, "geometry": area} for u in ("Pará", "Para\u0301")
    ]
    (tmp_path / "borders.json").write_text(json.dumps({"features": features}))
    assert read_units(tmp_path / "borders.json")["unit"].tolist() == ["Pará"]
