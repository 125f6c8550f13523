"""Each limit of docs/files.md. The large ones are lowered, so that no test needs a large file."""

import bz2
import gzip
import io
import json

import pandas as pd
import pypdf
import pytest
import rasterio
from pypdf.generic import DecodedStreamObject

from models.errors import TocsinError
from pipelines.sources import rasters
from pipelines.sources.borders import read_units
from pipelines.sources.disk import read_file
from tests.news import item, lines, page, rss
from tests.revisions import growing, xml
from tests.sources.samples import parse, workbook, zipped

TABLE = b"date,a,b,value\n" + b"2024-01-06,1,2,3\n" * 400
REPEATED = pd.DataFrame({"date": ["2024-01-06"] * 100, "note": "x" * 100})
DEEP = b'{"items": ' + b"[" * 100 + b"]" * 100 + b"}"


def blank_pdf(pages, drawing=b""):
    writer, saved, content = pypdf.PdfWriter(), io.BytesIO(), DecodedStreamObject()
    content.set_data(drawing)
    for _ in range(pages):
        writer.add_blank_page(99, 99).replace_contents(content.flate_encode())
    writer.write(saved)
    return saved.getvalue()


ONE_TEXT_IN_MANY_CELLS = {
    "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 500}</t></si></sst>",
    "xl/worksheets/sheet1.xml": '<c t="s"><v>0</v></c>' * 20,
}
LOWERED = {
    "gzip": ("limits.MAX_BYTES", 5000, "ili", gzip.compress(TABLE), "5,000 bytes"),
    "gzip of news": ("limits.MAX_BYTES", 5000, "news", gzip.compress(TABLE), "5,000 bytes"),
    "zip": ("limits.MAX_BYTES", 5000, "ili", zipped({"xl/workbook.xml": TABLE}), "5,000 bytes"),
    "shared texts": ("limits.MAX_BYTES", 5000, "ili", zipped(ONE_TEXT_IN_MANY_CELLS), "5,000 bytes"),
    "parquet texts": ("limits.MAX_BYTES", 5000, "ili", REPEATED.to_parquet(), "5,000 bytes"),
    "text cells": ("tables.grid.MAX_CELLS", 99, "ili", TABLE, "99 cells"),
    "sheet cells": ("tables.grid.MAX_CELLS", 99, "ili", workbook(A1="date", Z9=1), "99 cells"),
    "parquet cells": ("tables.grid.MAX_CELLS", 99, "ili", REPEATED.to_parquet(), "99 cells"),
    "lines": ("tables.delimited.MAX_LINES", 99, "ili", b"\r" * 100, "99 lines"),
    "json values": ("json_text.MAX_VALUES", 9, "pageviews", json.dumps([[0] * 9]).encode(), "9 JSON values"),
    "json lines": ("limits.MAX_RECORDS", 2, "news", lines(*[{"text": "x"}] * 4).body, "2 lines"),
    "documents": ("limits.MAX_RECORDS", 2, "news", json.dumps([{"text": "x"}] * 3).encode(), "2 documents"),
    "revisions": ("limits.MAX_RECORDS", 2, "wikipedia", xml(growing(3)), "2 revisions"),
    "page": ("documents.pages.MAX_HTML_BYTES", 99, "news", page().encode(), "MB for a web page"),
    "feed": ("documents.syndication.MAX_FEED_BYTES", 9, "news", rss().encode(), "MB for a feed"),
    "drawings": (
        "documents.pdfs.MAX_CONTENT_BYTES",
        99,
        "news",
        blank_pdf(2, b"q Q " * 20),
        "text and drawings",
    ),
    "bz2": ("wikipedia.files.MAX_BYTES", 99, "wikipedia", bz2.compress(TABLE), "only XML may"),
    "xml": ("wikipedia.exports.MAX_REVISION_BYTES", 99, "wikipedia", b"<mediawiki>" + TABLE, "one revision"),
}
ENTITY = f'<!DOCTYPE rss [\n<!ENTITY a "{"x" * 1000}">\n]><rss version="2.0">{"&a;" * 50_000}</rss>'
REAL = {
    "columns": ("ili", b"a," * 5000 + b"a\n", "5,000 columns"),
    "cell": ("ili", b"date,value\n2024-01-06," + b"1" * 131_073 + b"\n", "line 2.*131072"),
    "stray cell": ("ili", workbook(A1="date", XFD1048576="x"), "sheet 'Sheet'.*stray cells"),
    "json": ("pageviews", DEEP, "100 levels"),
    "json of news": ("news", DEEP, "100 levels"),
    "json past the stack": ("occurrences", b"[" * 100_000, "100 levels"),
    "json of a correction": ("corrections", DEEP, "100 levels"),
    "xml": ("wikipedia", b"<mediawiki>" + b"<a>" * 300, "depth in document: 256"),
    "entities": ("news", ENTITY.encode(), "50 MB for a feed"),
    "tags": ("news", b"<html>" + b"<br>" * 200_000, "200,000 tags"),
    "pages": ("news", blank_pdf(501), "500 pages"),
}


@pytest.mark.parametrize("case", LOWERED)
def test_a_file_over_a_lowered_limit_is_refused(monkeypatch, case):
    limit, value, source, body, cause = LOWERED[case]
    monkeypatch.setattr(f"pipelines.sources.{limit}", value)
    with pytest.raises(TocsinError, match=f"^file.*{cause}"):
        parse(source, body)


@pytest.mark.parametrize("case", REAL)
def test_a_file_over_a_limit_is_refused(case):
    source, body, cause = REAL[case]
    with pytest.raises(TocsinError, match=f"^file.*{cause}"):
        parse(source, body)


def test_json_may_be_as_deep_as_the_limit():
    body = b'{"text": "x", "extra": ' + b"[" * 99 + b"]" * 99 + b"}"
    assert parse("news", body)["problem"].tolist() == [""]


def test_a_feeds_entities_are_not_multiplied():
    entities = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">\n' for n in range(9))
    feed = rss(item("Cholera &a9;", "https://news.example/1"))
    body = feed.replace("<rss", f'<!DOCTYPE rss [\n<!ENTITY a0 "ha">\n{entities}]>\n<rss')
    assert parse("news", body.encode())["characters"].item() < 100


def test_a_pdf_stream_is_not_unpacked_past_the_librarys_limit():
    lowered = pypdf.apply_configuration(zlib_maximum_output_length=99)
    with lowered, pytest.raises(TocsinError, match="too large"):
        parse("news", blank_pdf(1, b"q Q " * 99))


def test_a_long_revision_goes_to_quarantine(monkeypatch):
    monkeypatch.setattr("pipelines.sources.wikipedia.files.MAX_REVISION_BYTES", 9)
    assert "over the limit" in parse("wikipedia", b"Nine people died.")["problem"].item()


def test_a_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "large.csv").open("wb") as sparse:
        sparse.truncate(500_000_001)
    with pytest.raises(TocsinError, match="limit of 500 MB"):
        read_file(tmp_path / "large.csv")


def test_deep_borders_are_refused(tmp_path):
    (tmp_path / "borders.json").write_bytes(DEEP)
    with pytest.raises(TocsinError, match="100 levels"):
        read_units(tmp_path / "borders.json")


def test_a_vast_raster_is_refused_unread(tmp_path):
    place = {"crs": rasters.DEGREES, "transform": rasterio.Affine(1e-4, 0, 0, 0, -1e-4, 0)}
    tiles = {"tiled": True, "blockxsize": 8192, "blockysize": 8192, "sparse_ok": True, "dtype": "uint8"}
    rasterio.open(tmp_path / "a.tif", "w", width=150_000, height=150_000, count=1, **place, **tiles).close()
    with pytest.raises(TocsinError, match="20,000,000,000 cells"):
        rasters.read_covariates(tmp_path)
