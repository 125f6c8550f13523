import shutil

import pytest

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.registry import Registry
from tests.support import champion, command, export, load, run, wave
from tests.upkeep.history import inputs_of, write_history


def test_a_home_is_restored_whole_at_another_path_and_goes_on(home, tmp_path):
    published = run(write_history(home))
    (home.inbox("ili") / "waiting.csv").write_text("date,value\n")
    before, backup = inputs_of(home), tmp_path / "backup.zip"
    command("backup", backup, "--home", home.path)
    assert backup.stat().st_mode & 0o077 == 0
    shutil.rmtree(home.path)

    command("restore", backup, "--home", tmp_path / "new place")
    restored = Home(tmp_path / "new place")
    assert restored.path.stat().st_mode & 0o077 == 0
    assert inputs_of(restored) == before
    assert (restored.inbox("ili") / "waiting.csv").exists()
    assert Registry(restored).is_whole(Registry(restored).champion("forecast"))
    assert run(restored).equals(published)
    run(restored, "2025-03-28")
    assert champion(restored) == 2
    assert not home.path.exists()


def test_neither_a_backup_nor_a_restore_overwrites_anything_else(home, tmp_path):
    load(home, wave())
    (notes := tmp_path / "notes.zip").write_text("Not a backup")
    for file, cause in (notes, "exists"), (home.path / "backup.zip", "outside the home"):
        with pytest.raises(TocsinError, match=cause):
            command("backup", file, "--home", home.path)
    command("backup", tmp_path / "backup.zip", "--home", home.path)
    with pytest.raises(TocsinError, match="already a home"):
        command("restore", tmp_path / "backup.zip", "--home", home.path)
    assert (notes.read_text(), len(export(home, "ili"))) == ("Not a backup", len(wave()))


@pytest.mark.parametrize(
    "spoil", [lambda body: body[:-900], lambda body: body[:900] + bytes(99) + body[999:]]
)
def test_a_damaged_backup_leaves_no_home(home, tmp_path, spoil):
    load(home, wave())
    command("backup", backup := tmp_path / "backup.zip", "--home", home.path)
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(TocsinError, match=r"cut short|damaged"):
        command("restore", backup, "--home", tmp_path / "restored")
    assert not (tmp_path / "restored").exists()


@pytest.mark.parametrize("arguments", [["backup", "backup.zip"], ["prune"]])
def test_a_home_that_has_lost_its_warehouse_is_neither_backed_up_nor_pruned(
    home, tmp_path, monkeypatch, arguments
):
    monkeypatch.chdir(tmp_path)
    load(home, wave())
    (home.path / "warehouse.db").unlink()
    with pytest.raises(TocsinError, match="tocsin rebuild"):
        command(*arguments, "--home", home.path)
