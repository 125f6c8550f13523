import datetime as dt

import pytest

from models.errors import TocsinError
from pipelines.clock import RunTime, now, replay_date

MONDAY = dt.datetime(2025, 3, 17, 6, tzinfo=dt.UTC)
FRIDAY = dt.datetime(2025, 3, 21, 9, tzinfo=dt.UTC)


@pytest.mark.parametrize(
    ("run_type", "logical_date", "as_of", "replayed"),
    [
        ("scheduled", MONDAY, None, None),
        ("asset_triggered", None, None, None),
        ("manual", None, None, None),
        ("manual", FRIDAY, None, None),
        ("manual", MONDAY, None, MONDAY.date()),
        ("manual", FRIDAY, "2025-01-06", dt.date(2025, 1, 6)),
        ("backfill", MONDAY, None, MONDAY.date()),
    ],
)
def test_each_kind_of_run_is_live_or_a_replay(run_type, logical_date, as_of, replayed):
    assert replay_date(run_type, logical_date, FRIDAY, as_of) == replayed


@pytest.mark.parametrize("as_of", ["2999-01-01", "21/03/2025"])
def test_a_future_or_unreadable_date_is_refused(as_of):
    with pytest.raises(TocsinError, match=as_of):
        replay_date("manual", None, FRIDAY, as_of)


def test_a_live_run_freezes_the_present_and_a_replay_the_end_of_its_day():
    assert now() <= RunTime.freeze(None).cutoff <= now()
    assert RunTime.freeze(FRIDAY.date()).cutoff == dt.datetime(2025, 3, 21, 23, 59, 59, 999999)
