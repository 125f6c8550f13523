import shutil

import pytest

from pipelines.home import Home
from tests.faults import week
from tests.support import QUICK_SETTINGS


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, mlflow_template):
    """What readers see before the week, and the outcome of the week when nothing goes wrong."""
    home = Home.create(tmp_path_factory.mktemp("undisturbed"), QUICK_SETTINGS)
    shutil.copy(mlflow_template, home.path)
    before = week.seen_by_readers(week.publish_last_week(home))
    week.deliver(home)
    week.whole_week(home)
    after = week.outcome(home)
    assert all(before[view] != after[view] for view in before)
    assert (after["champion"], after["contests"], after["inbox"]) == (2, 2, [])
    return before, after
