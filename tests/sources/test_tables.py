import datetime as dt
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.tables import read_table
from tests.sources.samples import PLAIN, TYPED, text


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return buffer.getvalue()


def column(cells, separator=";"):
    return read_table(text("\n".join([f"id{separator}c", *(f'{7}{separator}"{cell}"' for cell in cells)])))


SAVED_AS = {
    "plain": PLAIN.encode(),
    "windows": b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n").encode(),
    "old mac": PLAIN.replace("\n", "\r").encode(),
    "tabs": PLAIN.replace(",", "\t").encode(),
    "gzip": gzip.compress(PLAIN.encode()),
    "parquet": TYPED.to_parquet(),
    "excel": workbook(About=pd.DataFrame({"Weekly figures": ["From the clinic"]}), Data=TYPED),
    "german": b"sep=;\nDATE ;Place; VALUE\n06.01.2024;01;1.200,5\n13.01.2024;NA;3\n;;\n",
    "french": "date;place;value\n6/1/24;01;1\u202f200,5\n13/1/24;NA;3\n".encode(),
    "damaged title": b"Caf\xe9 figures\n" + PLAIN.encode(),
    "report": b'Flu, weekly\nExported,2024-02-01\n\n,date,,place,value,\n,"Jan 6, 2024",,01,"1,200.5",\n\n'
    b",13 January 2024,,NA,3,\n,Total,,,1203.5\n* Provisional\nFigures may be revised, as usual\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_one_table_reads_the_same_however_it_was_saved(form):
    table = read_table(RawFile("any", SAVED_AS[form]), known=["date"])
    assert table.dates(table.require("date")).tolist() == TYPED["date"].tolist()
    assert table.names(table.require("place")).tolist() == ["01", "NA"]
    assert table.numbers(table.require("value")).tolist() == [1200.5, 3]


def test_lines_count_titles_blanks_and_line_breaks_in_cells():
    table = read_table(text('Title\n\nid,note\n1,"two\nlines"\n\n2,b\n3,c,spilt\n'), known=["id"])
    assert table.cells.index.tolist() == [4, 7, 8]
    assert table.overflowing.tolist() == [8]


def test_a_last_row_of_names_is_not_taken_for_a_footnote():
    table = read_table(text("farm,kind\nF1,ducks\nThe Old Mill Farm,geese\nF3,\n"), known=["farm"])
    assert table.names("farm").tolist() == ["F1", "The Old Mill Farm", "F3"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "is empty"),
        (b"date,value\n", "no rows"),
        (b"2024-01-06,1\n2024-01-13,2\n", "no header"),
        (b"<!DOCTYPE html><title>Maintenance</title>", "web page.*Maintenance"),
        (b'{"error": "Rate limit"}', "JSON.*Rate limit"),
        (b'date,value\n2024-01-06,"1\n2024-01-13,2\n', "line 2: a quote is never closed"),
        (b"date,value,value\n2024-01-06,1,2\n", "several columns named 'value'"),
        (b"date,fi\xe8vre\n2024-01-06,1\n", "as UTF-8"),
        (PLAIN.encode("utf-16"), "as UTF-8"),
        (gzip.compress(PLAIN.encode())[:-9], "damaged"),
        (b"PK\x03\x04 and nothing more", "damaged"),
        (b"PAR1 and nothing more", "damaged"),
        (workbook(North=TYPED, South=TYPED), r"several sheets \(North, South\)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(body, cause):
    with pytest.raises(TocsinError, match=f"^bad.csv.*{cause}"):
        read_table(RawFile("bad.csv", body), known=["date"])


def test_undecodable_bytes_never_become_a_name():
    table = read_table(RawFile("a.csv", b"place,value\nBern,1\nZ\xfcrich,2\n"))
    with pytest.raises(TocsinError, match=r"line 3, column 'place'.*as UTF-8"):
        table.names("place")


@pytest.mark.parametrize(
    "spelling",
    ["2016/6/29 15:07:41", "20160629", "29-Jun-16", "Wed, 29th June 2016", "2016年6月29日", "42550"],
)
def test_date_spellings(spelling):
    assert column([spelling]).dates("c").tolist() == [pd.Timestamp("2016-06-29")]


def test_a_zone_moves_the_time_but_not_the_date():
    table = column(["2024-01-06T01:30:00+08:00", "2024-01-07"])
    assert table.dates("c").astype(str).tolist() == ["2024-01-06", "2024-01-07"]
    assert table.times("c").tolist() == [pd.Timestamp("2024-01-05 17:30"), pd.Timestamp("2024-01-07")]


@pytest.mark.parametrize("days", [["03/02/2024", "10/02/2024"], ["02/03/2024", "02/10/2024"]])
def test_the_order_that_gives_a_regular_calendar_wins(days):
    assert column(days).dates("c").astype(str).tolist() == ["2024-02-03", "2024-02-10"]


@pytest.mark.parametrize("days", [["01/02/2024", "05/03/2024"], ["13/01/2024", "01/20/2024"]])
def test_an_unsettled_order_of_day_and_month_is_refused(days):
    with pytest.raises(TocsinError, match=r"sample.csv, column 'c'.*YYYY-MM-DD"):
        column(days).dates("c")


@given(
    st.dates(dt.date(1990, 1, 1), dt.date(2060, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d %b %Y"])
)
def test_weekly_dates_are_read_back(start, spelling):
    weeks = pd.date_range(start, periods=5, freq="7D")
    assert column(weeks.strftime(spelling)).dates("c").tolist() == weeks.tolist()


@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_numbers_are_read_back_in_each_convention(cents, marks):
    written = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert column(written).numbers("c").tolist() == [amount / 100 for amount in cents]


def test_a_mark_before_three_digits_is_settled_by_the_file_or_refused():
    assert column(["1,234", "0,5"]).numbers("c").tolist() == [1.234, 0.5]
    assert column(["1,234", "987"], separator=",").numbers("c").tolist() == [1234, 987]
    with pytest.raises(TocsinError, match=r"column 'c': '1\.234' may have"):
        column(["1.234", "987"]).numbers("c")


def test_words_infinity_and_footnote_marks_are_not_numbers():
    assert column(["about 3", "inf", "1e999", "12²"]).numbers("c").isna().all()
