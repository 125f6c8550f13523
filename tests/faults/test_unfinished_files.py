import gzip
import sys

import pytest

from models.errors import TocsinError
from pipelines import collect, inbox
from tests.faults import week
from tests.support import export

HALF = week.RELEASE.index("\n", len(week.RELEASE) // 2) + 1


@pytest.fixture
def home(home, monkeypatch):
    monkeypatch.setattr(inbox, "SETTLE_SECONDS", 0.1)
    return week.publish_last_week(home)


@pytest.mark.parametrize(
    "body", [week.RELEASE[: HALF + 13].encode(), gzip.compress(week.RELEASE.encode())[:300]]
)
def test_a_truncated_file_is_refused_and_kept_and_the_whole_one_then_loads(home, undisturbed, body):
    before, after = undisturbed
    (home.inbox("ili") / "release.csv").write_bytes(body)
    with pytest.raises(TocsinError, match=r"stops in the middle|damaged"):
        collect.collect(home, "ili", "an earlier run", live=False)
    assert (home.inbox("ili") / "rejected/release.csv").read_bytes() == body
    assert week.seen_by_readers(home) == before

    week.deliver(home)
    week.whole_week(home)
    assert week.seen_by_readers(home) == {view: after[view] for view in before}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells that a file has a writer")
def test_a_copy_that_has_stalled_at_the_end_of_a_line_waits(home, undisturbed):
    with (home.inbox("ili") / "release.csv").open("w") as copy:
        copy.write(week.RELEASE[:HALF])
        copy.flush()
        week.ingest(home)
        assert len(export(home, "loads")) == 1
        copy.write(week.RELEASE[HALF:])
    week.whole_week(home)
    assert week.outcome(home) == undisturbed[1]


def test_a_file_that_grows_while_it_is_loaded_is_taken_back_and_waits(home, undisturbed, monkeypatch):
    before, after = undisturbed
    week.deliver(home, week.RELEASE[:HALF])
    read_file = collect.read_file

    def read_as_the_rest_arrives(path):
        file = read_file(path)
        week.deliver(home)
        return file

    with monkeypatch.context() as patch:
        patch.setattr(collect, "read_file", read_as_the_rest_arrives)
        week.ingest(home)
    assert export(home, "loads")["status"].tolist() == ["stored", "retracted"]
    week.whole_week(home)
    assert week.seen_by_readers(home) == {view: after[view] for view in before}
