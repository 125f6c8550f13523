import pytest

from models.errors import TocsinError
from tests.support import command, export, load, wave


@pytest.fixture
def home(either_home):
    load(either_home, wave().to_csv(index=False) + "2025-03-22,-4\n2025-03-29,many\n", known_at="2025-04-03")
    return either_home


def quarantine(home, *arguments):
    return command("quarantine", *arguments, "--home", home.path).stdout


def test_a_released_row_is_known_when_its_file_was_and_retracting_takes_it_back(home):
    assert "between 0" in quarantine(home, "list", "--source", "ili")
    assert "Released as load 2" in quarantine(home, "release", 1)
    newest = export(home, "ili").sort_values("date").iloc[-1]
    assert (newest["value"], str(newest["known_at"].date())) == (-4, "2025-04-03")
    assert "between 0" not in quarantine(home, "list")
    with pytest.raises(TocsinError, match="No row 1 is in quarantine"):
        quarantine(home, "release", 1)

    command("retract", 2, "--home", home.path)
    assert export(home, "ili")["value"].min() > 0
    assert "between 0" in quarantine(home, "list")


def test_a_row_that_cannot_be_read_holds_up_the_whole_release(home):
    with pytest.raises(TocsinError, match=r"Nothing was released\. Line 133"):
        quarantine(home, "release", "--load", 1)
    assert (len(export(home, "loads")), len(export(home, "ili"))) == (1, len(wave()))
