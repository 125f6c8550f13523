import shutil
from pathlib import Path

import pytest

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.warehouse.schema import loads
from tests.support import QUICK_SETTINGS, command, export, load, run, wave
from tests.upkeep.history import inputs_of, write_history


def test_a_lost_warehouse_comes_back_from_the_archive_on_either_database(home, warehouse_url):
    before = inputs_of(write_history(home))
    home.settings_file.write_text(f"{QUICK_SETTINGS}[storage]\nwarehouse = '{warehouse_url}'")
    home = Home(home.path)
    with pytest.raises(TocsinError, match="tocsin rebuild"):
        load(home, wave("2025-04-05"))
    for _ in range(2):
        assert "from 13 loads" in command("rebuild", "--home", home.path).stdout
        assert inputs_of(home) == before
    assert load(home, wave("2025-04-05")) == export(home, "loads")["id"].max() == 16


def test_a_rebuild_leaves_published_results_and_a_replay_finds_nothing_new(home):
    load(home, wave())
    published = run(home)
    command("rebuild", "--home", home.path)
    assert run(home).equals(published)


def test_a_damaged_file_stops_the_rebuild_unless_its_load_is_skipped(home):
    load(home, wave())
    damaged = load(home, wave("2025-03-22"))
    before = inputs_of(home)
    Path(home.archive.path(export(home, "loads")["sha256"].iloc[-1])).write_text("date,value\n")
    with pytest.raises(TocsinError, match=f"nothing was changed.*--skip {damaged}"):
        command("rebuild", "--home", home.path)
    assert inputs_of(home) == before

    command("rebuild", "--skip", damaged, "--home", home.path)
    assert export(home, "loads")["status"].tolist() == ["stored", "retracted"]
    assert len(export(home, "ili")) == len(wave())


def test_another_warehouses_archive_is_refused(make_home):
    first, second = make_home(name="first"), make_home(name="second")
    for home in first, second:
        load(home, wave())
    second.settings_file.write_text(f"[storage]\narchive = '{first.path}/archive'")
    with pytest.raises(TocsinError, match="another warehouse's"):
        command("rebuild", "--home", second.path)


@pytest.mark.parametrize("is_from_before_the_journal", [False, True])
def test_an_older_dump_does_not_undo_a_retraction(home, tmp_path, is_from_before_the_journal):
    load(home, wave())
    wrong = load(home, wave("2025-03-22"))
    with home.warehouse.writing() as connection:
        connection.execute(loads.update().values(in_journal=not is_from_before_the_journal))
    dump = shutil.copy(home.path / "warehouse.db", tmp_path)
    command("retract", wrong, "--home", home.path)
    before = inputs_of(home)
    shutil.copy(dump, home.path)
    with pytest.raises(TocsinError, match="tocsin rebuild"):
        load(home, wave("2025-04-05"))
    command("rebuild", "--home", home.path)
    assert inputs_of(home) == before
    assert load(home, wave("2025-04-05")) == 3


def test_a_gap_in_the_journal_is_named_and_skipping_a_load_takes_its_releases(home):
    load(home, wave().to_csv(index=False) + "2020-01-04,-4\n")
    load(home, wave("2025-03-22"))
    command("quarantine", "release", 1, "--home", home.path)
    for lost in "warehouse.db", "archive/journal/2.json":
        (home.path / lost).unlink()
    for skipped, cause in ([], "lacks load 2"), (["--skip=2", "--skip=9"], "9"):
        with pytest.raises(TocsinError, match=cause):
            command("rebuild", *skipped, "--home", home.path)
    command("rebuild", "--skip=1", "--skip=2", "--home", home.path)
    assert export(home, "loads")["status"].tolist() == ["retracted", "retracted"]
    assert export(home, "ili").empty


def test_an_older_copy_of_an_entry_does_not_undo_a_retraction_or_a_release(home):
    load(home, wave().to_csv(index=False) + "2020-01-04,-4\n")
    wrong = load(home, wave("2025-03-22"))
    older = {path: path.read_bytes() for path in home.path.glob("archive/journal/*.json")}
    command("retract", wrong, "--home", home.path)
    command("quarantine", "release", 1, "--home", home.path)
    before = inputs_of(home)
    for path, body in older.items():
        path.write_bytes(body)
    command("rebuild", "--home", home.path)
    assert inputs_of(home) == before
    (home.path / "warehouse.db").unlink()
    command("rebuild", "--home", home.path)
    assert inputs_of(home) == before


@pytest.mark.parametrize("tally", [b"1", b"\0"])
def test_a_rebuild_mends_a_wrong_tally_of_retractions(home, tally):
    load(home, wave())
    (home.path / "archive/journal/retractions").write_bytes(tally)
    with pytest.raises(TocsinError, match="tocsin rebuild"):
        load(home, wave("2025-03-22"))
    command("rebuild", "--home", home.path)
    assert load(home, wave("2025-03-22")) == 2
