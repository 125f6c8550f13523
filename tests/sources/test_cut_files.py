"""Files that a failed download or copy has cut short."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.documents import read_documents
from pipelines.sources.tables import read_table
from tests.news import lines, page
from tests.sources.samples import RECORDS, WHOLE, parse, text


@pytest.mark.parametrize("form", WHOLE)
@settings(max_examples=15)
@given(share=st.floats(0.2, 0.99))
def test_a_format_with_an_end_is_refused_without_it(form, share):
    source, body = WHOLE[form]
    with pytest.raises(TocsinError, match=r"^file"):
        parse(source, body[: int(share * len(body.rstrip()))])


@pytest.mark.parametrize("form", WHOLE)
def test_the_same_files_are_read_whole(form):
    assert set(parse(*WHOLE[form])["problem"]) == {""}


@pytest.mark.parametrize(
    "content",
    [
        "date,a,b\n2024-01-06,1,2\n2024-01-13,1",
        "value,date\n1,2024-01-06\n2,2024-01-1",
        "value,date\n1,24/01/2024\n2,31/01/20",
    ],
)
def test_a_table_that_stops_in_a_row_or_a_date_is_refused(content):
    with pytest.raises(TocsinError, match="stops in the middle of a row"):
        read_table(text(content))
    assert len(read_table(text(content + "\n")).cells) == 2


@pytest.mark.parametrize("rows", ["1,2024-01-06\n2,2024-01-13", "1,2024/1/25\n2,2024/2/1"])
def test_a_table_typed_without_a_last_line_break_is_read_with_a_warning(rows, caplog):
    assert len(read_table(text(f"value,date\n{rows}")).cells) == 2
    assert "ends without a line break" in caplog.text


def test_a_cut_line_of_json_goes_to_quarantine():
    first, last = read_documents(RawFile("news.jsonl", lines(*RECORDS).body[:-6]))
    assert (first.problem, last.document.text) == ("", "")
    assert "not JSON" in last.problem


def test_a_page_may_lack_its_closing_tags_but_not_stop_in_its_text():
    article = page().partition("</article>")[0]
    assert parse("news", article.encode())["problem"].tolist() == [""]
    with pytest.raises(TocsinError, match="cut short"):
        parse("news", article[:-20].encode())


@pytest.mark.parametrize("start", [b"{|\n! Date !! Cases\n|-\n| 1 May 2024 || 12", b"{{Infobox|deaths=12"])
def test_wikitext_that_stops_in_a_figure_is_refused(start):
    with pytest.raises(TocsinError, match="stops inside a table or template"):
        parse("wikipedia", start)
    assert parse("wikipedia", start + b"\n|}}")["problem"].tolist() == [""]
