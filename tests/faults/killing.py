"""A task in a process that is killed on the point of one of its commits, to the warehouse or to MLflow."""

import os
import signal

import sqlalchemy as sa

from pipelines.home import Home
from tests.faults.week import processes


def work(task, path, fatal, commits):
    @sa.event.listens_for(sa.Engine, "commit")
    def count(_):
        commits.value += 1
        if commits.value == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    task(Home(path))


def start(task, path, fatal=None):
    commits = processes.Value("i", 0, lock=False)
    process = processes.Process(target=work, args=(task, path, fatal, commits))
    process.start()
    return process, commits


def count_commits(task, path):
    process, commits = start(task, path)
    process.join()
    assert process.exitcode == 0
    return commits.value


def kill_at(task, path, fatal):
    process, _commits = start(task, path, fatal)
    process.join()
    assert process.exitcode == -signal.SIGKILL
