import re
from urllib.parse import unquote

from pipelines.quality import data_docs
from tests.support import load, wave


def test_each_load_keeps_its_report_and_the_index_lists_the_newest(home, monkeypatch):
    monkeypatch.setattr(data_docs, "MOST_LISTED", 2)
    load(home, wave()[:100])
    load(home, wave()[:110])
    load(home, wave().to_csv(index=False) + "2025-03-22,-4\n")
    assert len(list(home.data_docs.glob("validations/**/*.html"))) == 3
    links = re.findall(r'href="(.*?)"', (home.data_docs / "index.html").read_text())
    reports = [(home.data_docs / unquote(link)).read_text() for link in links]
    assert [re.findall(r"Status:.*(Succeeded|Failed)", page) for page in reports] == [
        ["Failed"],
        ["Succeeded"],
    ]
