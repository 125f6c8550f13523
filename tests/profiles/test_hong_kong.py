import pytest

from tests.profiles.services import play_hong_kong
from tests.profiles.weeks import run_ten_weeks


@pytest.mark.long
def test_ten_weeks(tmp_path, monkeypatch):
    run_ten_weeks(tmp_path / "home", "hong-kong", play_hong_kong, monkeypatch)
