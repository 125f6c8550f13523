import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.news import add, publish, report
from tests.support import export

FORMATS = Path(__file__).with_name("formats")


def test_a_warehouse_of_format_0001_opens_whole_and_takes_news(home):
    with closing(sqlite3.connect(home.path / "warehouse.db")) as database:
        database.executescript((FORMATS / "0001.sql").read_text())
    for name, lines in json.loads((FORMATS / "0001_exports.json").read_text()).items():
        rows = export(home, name).drop(columns="released_by", errors="ignore")
        assert rows.to_csv(index=False).splitlines() == lines

    add(home, report("a", "2025-04-02", cases=38))
    assert publish(home, "2025-04-04")["cases"].tolist() == [38]
    assert export(home, "forecasts").query("is_current == 1")["as_of"].astype(str).unique() == ["2025-03-28"]
