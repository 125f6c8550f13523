"""What is written is read back, and anything else is read or refused. conftest.py fixes the seed."""

import csv
import datetime as dt
import html
import io
import json
from dataclasses import replace
from xml.sax.saxutils import escape

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.documents import read_documents
from pipelines.sources.documents.pages import text_of_markup
from pipelines.sources.json_text import read_value
from pipelines.sources.tables import read_table
from pipelines.sources.tables.dates import read_dates, read_times
from pipelines.sources.tables.numbers import read_numbers
from pipelines.sources.wikipedia.exports import read_export
from tests.news import STORY, item, page, rss
from tests.revisions import growing, xml
from tests.sources.samples import PLAIN, WHOLE, parse

DAYS = st.dates(dt.date(1970, 1, 1), dt.date(2068, 1, 1))
WORDS = st.lists(st.text("abé流<>&\"',;|", min_size=1, max_size=6), min_size=1, max_size=4).map(" ".join)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(
    st.lists(st.tuples(DAYS.map(str), WORDS, st.integers().map(str)), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "\ufeff", "Weekly report\n\n"]),
)
def test_a_table_is_read_back_in_any_dialect(rows, separator, ending, quoting, start):
    saved = io.StringIO(newline="")
    writer = csv.writer(saved, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows([("date", "place", "value"), *rows])
    table = read_table(RawFile("file", (start + saved.getvalue()).encode()), ["date"])
    assert list(table.cells.itertuples(index=False, name=None)) == rows


@given(DAYS, st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d-%b-%y", "%A, %B %d, %Y", "%Y年%m月%d日"]))
def test_a_date_is_read_back(day, spelling):
    assert read_dates(pd.Series([day.strftime(spelling)])).tolist() == [pd.Timestamp(day)]


@given(DAYS, st.times(), st.integers(-48, 56))
def test_a_time_with_an_offset_is_the_same_moment(day, time, quarters):
    moment = dt.datetime.combine(day, time, dt.timezone(dt.timedelta(minutes=15 * quarters)))
    assert read_times(pd.Series([moment.isoformat()])).item().tz_localize("UTC") == moment


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"))
def test_a_number_is_read_back_exactly(number, mark):
    assert read_numbers(pd.Series([repr(number).replace(".", mark)]), lambda _: mark).item() == number


@given(st.lists(st.text("0123456789.,-+e %/:T²١x", max_size=12), min_size=1, max_size=20))
def test_no_cell_is_an_infinite_number_or_changes_with_its_place(cells):
    numbers = read_numbers(pd.Series(cells, dtype="str"), lambda _: ".")
    backwards = read_numbers(pd.Series(cells, dtype="str")[::-1], lambda _: ".")
    assert numbers.equals(backwards.sort_index())
    assert not (numbers.abs() == float("inf")).any()


@given(JSON, st.sampled_from([None, 2]), st.booleans(), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_json_is_read_back(value, indent, is_escaped, encoding):
    body = json.dumps(value, indent=indent, ensure_ascii=is_escaped).encode(encoding)
    assert read_value(RawFile("file", body)) == value


@given(WORDS, DAYS)
def test_a_feeds_item_is_read_back(words, day):
    summary = escape(f"<p>{html.escape(words)}</p>")
    feed = rss(item("Cholera", "https://news.example/1", f"{day:%a, %d %b %Y} 08:00:00 GMT", summary))
    (entry,) = read_documents(RawFile("file", feed.encode()))
    assert (entry.document.text, entry.document.date) == (words, day)


@given(st.text(st.characters(exclude_categories=["C"]) | st.just("\n"), min_size=1))
def test_a_revision_is_read_back_from_xml(wikitext):
    body = xml([replace(growing(1)[0], text=wikitext)])
    assert [revision.text for revision in read_export("file", io.BytesIO(body))] == [wikitext]


@given(st.lists(WORDS, min_size=1, max_size=3), st.sampled_from(["p", "div", "li", "h2"]))
def test_markup_gives_a_line_for_each_block(paragraphs, tag):
    markup = "<script>a < b</script>".join(f"<{tag}><b>{html.escape(p)}</b></{tag}>" for p in paragraphs)
    assert text_of_markup(markup).splitlines() == paragraphs


@settings(max_examples=10)
@given(WORDS)
def test_a_pages_article_is_read_back(words):
    (entry,) = read_documents(RawFile("file", page(f"{STORY} {html.escape(words)}").encode()))
    assert f"{STORY} {words}" in entry.document.text


SAMPLES = WHOLE | {"csv": ("ili", PLAIN.encode()), "html": ("news", page().encode())}


@pytest.mark.parametrize("form", SAMPLES)
@settings(max_examples=15)
@given(share=st.floats(0, 1), lost=st.integers(0, 4), added=st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_by_name(form, share, lost, added):
    source, body = SAMPLES[form]
    at = int(share * len(body))
    try:
        rows = parse(source, body[:at] + added + body[at + lost :])
    except TocsinError as error:
        assert str(error).startswith("file")
    else:
        assert rows["problem"].notna().all()
