import datetime as dt
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

from models.errors import TocsinError
from pipelines.sources import load_source
from pipelines.sources.base import RawFile, Window
from tests.news import item, rss
from tests.revisions import api_page, growing, reply, xml

FIRST_RUN = Window(today=dt.date(2025, 3, 21), since=None)
LATER_RUN = Window(today=dt.date(2025, 3, 21), since=dt.date(2025, 3, 13))
PLAIN = "date,place,value\n2024-01-06,01,1200.5\n2024-01-13,NA,3\n"
TYPED = pd.DataFrame(
    {"date": pd.to_datetime(["2024-01-06", "2024-01-13"]), "place": ["01", "NA"], "value": [1200.5, 3]}
)


def text(content, name="sample.csv"):
    return RawFile(name, content.encode())


def saved(path):
    return RawFile(path.name, path.read_bytes())


def cells(facts):
    good = facts[facts["problem"] == ""]
    return list(zip(good["location"], good["variable"], good["date"].astype(str), good["value"], strict=True))


def files_before_failure(feed, message):
    files = []
    with pytest.raises(TocsinError, match=message):
        files.extend(feed)
    return files


def parse(source, body):
    return load_source(source).parse(RawFile("file", body))


def zipped(parts):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return saved.getvalue()


def workbook(**cells):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for address, value in cells.items():
        book.active[address] = value
    book.save(saved)
    return saved.getvalue()


def pdf(*rows):
    figure, saved = Figure(), io.BytesIO()
    for number, row in enumerate(rows):
        figure.text(0.05, 0.9 - 0.05 * number, row)
    with rc_context({"pdf.use14corefonts": True}):
        figure.savefig(saved, format="pdf")
    return saved.getvalue()


RECORDS = [{"text": "There were 412 cases."}, {"text": "Deaths rose to 120."}]
WHOLE = {
    "gzip": ("ili", gzip.compress(PLAIN.encode())),
    "parquet": ("ili", TYPED.to_parquet()),
    "excel": ("ili", workbook(A1="date", B1="value", A2="2024-01-06", B2=120)),
    "json": ("weather", json.dumps({"daily": {"time": ["2024-01-06"], "rainfall": [120]}}).encode()),
    "json of news": ("news", json.dumps(RECORDS).encode()),
    "feed": ("news", rss(*(item("412 cases", f"https://news.example/{n}") for n in range(3))).encode()),
    "pdf": ("news", pdf("There were 412 cases.")),
    "xml": ("wikipedia", xml(growing(2))),
    "api reply": ("wikipedia", reply(api_page(growing(2)))),
}
