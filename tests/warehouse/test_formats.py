import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.news import add, publish, report
from tests.support import command, export

FORMATS = Path(__file__).with_name("formats")


def restore(home, number):
    with closing(sqlite3.connect(home.path / "warehouse.db")) as database:
        database.executescript((FORMATS / f"{number}.sql").read_text())


def assert_whole(home, number):
    for name, lines in json.loads((FORMATS / f"{number}_exports.json").read_text()).items():
        rows = export(home, name).drop(columns="released_by", errors="ignore")
        assert rows.to_csv(index=False).splitlines() == lines


def test_a_warehouse_of_format_0001_opens_whole_and_takes_news(home):
    restore(home, "0001")
    assert_whole(home, "0001")

    add(home, report("a", "2025-04-02", cases=38))
    assert publish(home, "2025-04-04")["cases"].tolist() == [38]
    assert export(home, "forecasts").query("is_current == 1")["as_of"].astype(str).unique() == ["2025-03-28"]


def test_a_home_of_format_0006_migrates_and_can_then_be_rebuilt_from_its_archive(home):
    restore(home, "0006")
    for text in json.loads((FORMATS / "0006_archive.json").read_text()):
        home.archive.put(text.encode())
    command("migrate", "--home", home.path)
    assert len(list(home.path.glob("archive/journal/*.json"))) == len(export(home, "loads"))
    assert_whole(home, "0006")
    command("rebuild", "--home", home.path)
    assert_whole(home, "0006")
