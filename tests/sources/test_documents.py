import gzip
import io
import json

import pandas as pd
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import TocsinError
from models.text.documents import MAX_CHARACTERS
from pipelines.sources.base import RawFile
from pipelines.sources.disk import read_file
from pipelines.sources.documents import read_documents
from pipelines.sources.documents.pdfs import unwrapped
from tests.news import STORY, item, lines, notice, page, rss
from tests.sources.samples import pdf
from tests.support import day

RECORDS = [{"id": "a", "text": "One.\u2028Two.", "date": "2016-06-29"}, {"id": "b", "text": " Three. "}]
PLAIN = lines(*RECORDS).body


def read(body, name="file"):
    entries = read_documents(RawFile(name, body.encode() if isinstance(body, str) else body))
    assert [entry.problem for entry in entries if entry.problem] == []
    return [entry.document for entry in entries]


@pytest.mark.parametrize(
    "body",
    [
        b"\xef\xbb\xbf" + PLAIN.replace(b"\n", b"\r\n\r\n"),
        PLAIN.replace(b"\\u2028", "\u2028".encode()).rstrip(),
        PLAIN.replace(b'"id"', b'"ID"').replace(b'"text"', b'"title": null, "url": NaN, "Body"'),
        json.dumps(RECORDS, indent=2).encode(),
        json.dumps({"status": "ok", "articles": RECORDS}).encode(),
        gzip.compress(PLAIN),
        pd.DataFrame(RECORDS).astype({"date": "datetime64[ms]"}).to_json(date_format="iso").encode(),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    ],
    ids=["windows", "separator", "keys", "array", "wrapped", "gzip", "pandas", "jq"],
)
def test_json_as_people_save_it(body):
    assert read(body) == read(PLAIN)
    assert [document.text for document in read(body)] == ["One.\u2028Two.", " Three. "]


@pytest.mark.parametrize(
    "written",
    [
        "2016/6/29 15:07:41",
        "2016-06-29T23:30:00-05:00",
        "Wed, 29 Jun 2016 15:07:41 GMT",
        "June 29, 2016",
        "June 29, 2016 at 3:15 PM EST",
        "29 June 2016, 3 p.m.",
        "29.06.2016",
        "20160629T150000Z",
        20160629,
        1467212861,
        1467212861000,
    ],
)
def test_spellings_of_a_date(written):
    assert read(lines({"text": "x", "date": written}).body)[0].date == day("2016-06-29")


@pytest.mark.parametrize("key", ["publish_date", "datePublished", "date_publish", "pub_date", "created_at"])
def test_names_of_a_date(key):
    assert read(lines({"text": "x", key: "2016-06-29"}).body)[0].date == day("2016-06-29")


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"maintext": STORY}, STORY),
        ({"articleBody": STORY, "description": "In brief."}, STORY),
        ({"content": "The health… [+2000 chars]", "description": STORY}, STORY),
        ({"content": "<p><b>412</b>&nbsp;cases.</p><p>Most &lt;5.</p>"}, "412\xa0cases.\nMost <5."),
        (
            {"text": "Aged <5 years  or >65. R&D: <desk@who.int>"},
            "Aged <5 years  or >65. R&D: <desk@who.int>",
        ),
        ({"title": "Cholera kills nine", "tags": ["health"]}, ""),
    ],
)
def test_the_text_is_the_longest_given_without_its_markup(fields, text):
    assert [document.text for document in read(lines(fields).body)] == [text]


def test_each_bad_line_is_named_and_the_others_are_read():
    bad = [
        {"id": "no text"},
        {"text": {"a": 1}},
        {"text": "x", "date": "soon"},
        {"text": "x" * (MAX_CHARACTERS + 1)},
        ["a list"],
    ]
    body = lines({"text": "a\0b\ud800"}, *bad).body + b'{"text": "caf\xe9"}\n{"text": "cut'
    entries = read_documents(RawFile("n.jsonl", body))
    assert (entries[0].document.id, entries[0].document.text) == ("n.jsonl:1", "a\ufffdb\ufffd")
    causes = ["no 'text'", "not text", "'soon'", "limit", "not a JSON object", "not UTF-8", "not JSON"]
    for line, (entry, cause) in enumerate(zip(entries[1:], causes, strict=True), 2):
        assert entry.line == line
        assert cause in entry.problem


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("a.txt", b" \n", "is empty"),
        ("a.txt", "Cholera".encode("utf-16"), "not UTF-8"),
        ("a.txt", b"Chol\xe9ra", "not UTF-8"),
        ("a.csv", b"id,text\n1,Cholera\n", "is a table"),
        ("a.json", json.dumps(RECORDS, indent=1).encode()[:-9], "neither whole JSON"),
        ("a.json", b'{"error": "Too many requests"}', "Too many requests"),
        ("a.jsonl", lines({"text": "x", "date": "01/02/2024"}).body, "day or the month first"),
        ("a.html", b"<html><body></body></html>", "no article"),
        ("a.xml", b"<rss><channel><ite", "not a whole RSS"),
        ("a.json", b'{\n "text": "One."\n}\n{\n "text": "cut', "neither whole JSON"),
        ("a.rtf", rb"{\rtf1\ansi Cholera}", "is RTF"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged PDF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, body, cause):
    with pytest.raises(TocsinError, match=cause):
        read_documents(RawFile(name, body))


def test_text_is_one_document_under_the_files_name():
    (document,) = read("[Wire] Cholera spreads.\r\n", "note.txt")
    assert (document.id, document.text) == ("note.txt", "[Wire] Cholera spreads.\r\n")


def test_a_page_gives_its_article_title_and_date():
    (document,) = read(page())
    assert (document.title, document.date) == ("Cholera spreads", day("2025-03-02"))
    assert STORY in document.text
    assert "Sport" not in document.text


def test_a_pdfs_sentences_survive_its_line_breaks():
    rows = ["Situation report", "The ministry has reported 412 cases of cholera in", "Lilongwe this year."]
    assert read(pdf(*rows))[0].text == f"{rows[0]}\n{rows[1]} {rows[2]}"
    table = "Cases by district, as of the second day of March\n• Zomba 12\nDedza 14 3\nDowa 9 1"
    assert unwrapped(table) == table


def test_scanned_and_encrypted_pdfs_are_refused():
    with pytest.raises(TocsinError, match="OCR"):
        read(pdf())
    writer, saved = pypdf.PdfWriter(io.BytesIO(pdf("Cholera"))), io.BytesIO()
    writer.encrypt("secret")
    writer.write(saved)
    with pytest.raises(TocsinError, match="encrypted"):
        read(saved.getvalue())


def test_saved_feeds():
    summary = "&lt;p&gt;Nine &lt;b&gt;cases&lt;/b&gt;.&lt;/p&gt;&lt;p&gt;One death.&lt;/p&gt;"
    (document,) = read(rss(item("Cholera", "https://news.example/1", "2016/6/29 15:07:41", summary)))
    assert (document.id, document.date) == ("https://news.example/1", day("2016-06-29"))
    assert document.text == "Nine cases.\nOne death."
    (entry,) = read(
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>tag:1</id><title>Mpox</title>'
        "<updated>2016-06-29T10:00:00Z</updated><summary>Short.</summary><content>The whole text.</content>"
        "</entry></feed>"
    )
    assert (entry.id, entry.date, entry.text) == ("tag:1", day("2016-06-29"), "The whole text.")


@pytest.mark.parametrize(
    ("name", "stated", "fields", "date"),
    [
        ("2024-DON516", "2024-05-08", {}, "2024-05-08"),
        ("2023-DON500", "2024-01-04", {}, "2024-01-04"),
        ("cholera-togo", "2021-01-04", {}, "2021-01-04"),
        ("2003_04_11a-en", "2021-06-10", {}, "2003-04-11"),
        ("12-may-2017-ebola-drc-en", "2021-06-10", {}, "2017-05-12"),
        ("1998DON236", "2024-03-14", {}, "1998-12-31"),
        ("1998DON236", "2024-03-14", {"Overview": "<p>3 April 1998</p>"}, "1998-04-03"),
    ],
)
def test_a_who_notice_has_its_true_date(name, stated, fields, date):
    (document,) = read(json.dumps({"value": [notice(name, stated, **fields)]}))
    assert (document.id, document.date) == (name.lower(), day(date))


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "text", "date", "url", "UrlName", "seendate"]), inner)
    ),
)


@given(st.lists(JSON, min_size=2, max_size=4))
def test_any_json_gives_an_entry_a_line_or_a_refusal(values):
    try:
        entries = read_documents(lines({"text": "x"}, *values))
    except TocsinError as error:
        assert "first" in str(error)
    else:
        assert len(entries) == 1 + len(values)


def test_real_pages_reports_and_replies(real_data):
    folders = [
        "text/news_html",
        "text/feeds",
        *(f"responses/{name}" for name in ("who-don", "rss-cdc", "gdelt")),
    ]
    for path in (path for folder in folders for path in (real_data / folder).iterdir()):
        documents = read(read_file(path).body)
        assert all(document.title for document in documents)
        assert path.suffix != ".html" or len(documents[0].text) > 800
    report = read(read_file(real_data / "text/reports_pdf/drc_ebola_update_2014-09-05.pdf").body)[0]
    assert report.date == day("2014-09-05")
    assert "of 3 September 2014 following data refining work undertaken by the field teams." in report.text
