import shutil

import numpy as np
import pytest

from pipelines.home import Home
from tests.faults import killing, week

TASKS = [week.ingest, week.train, week.publish]
MOST_KILLS = 6

pytestmark = pytest.mark.long


@pytest.mark.parametrize("task", TASKS)
def test_a_killed_task_is_made_good_by_its_retry(home, tmp_path, undisturbed, task):
    before, after = undisturbed
    week.deliver(week.publish_last_week(home))
    for earlier in TASKS[: TASKS.index(task)]:
        earlier(home)
    # MLflow keeps its database open, and stores absolute paths, so the work goes on in copies.
    copies = (shutil.copytree(home.path, tmp_path / f"copy{number}") for number in range(99))
    commits = killing.count_commits(task, next(copies))
    # Most of a task's commits are MLflow's, and the last ones matter most.
    for fatal in sorted(set(commits + 1 - np.geomspace(1, commits, MOST_KILLS).round())):
        copy = Home(next(copies))
        killing.kill_at(task, copy.path, fatal)
        week.assert_nothing_half_done(copy, before, after)
        for later in TASKS[TASKS.index(task) :]:
            later(copy)
        assert week.outcome(copy) == after, f"Killed at commit {fatal} of {commits}"


def test_two_runs_at_once_do_the_work_once(either_home, undisturbed):
    week.deliver(week.publish_last_week(either_home))
    runs = [killing.start(week.whole_week, either_home.path) for _ in range(2)]
    for process, _commits in runs:
        process.join()
        assert process.exitcode == 0
    assert week.outcome(either_home) == undisturbed[1]
