import shutil
import subprocess

import pytest
import sqlalchemy as sa

from models.errors import TocsinError
from pipelines.home import Home
from pipelines.outcomes import Outage
from tests.faults import week
from tests.support import QUICK_SETTINGS

pytestmark = pytest.mark.long


@pytest.mark.parametrize("commits", [1, 2, 3, 4])
def test_a_warehouse_that_goes_down_in_the_middle_costs_only_a_retry(
    make_home, postgres, undisturbed, commits
):
    home = make_home(f"{QUICK_SETTINGS}[storage]\nwarehouse = '{postgres.new_database()}'")
    week.deliver(week.publish_last_week(home))
    countdown = iter(range(commits - 1, -99, -1))
    sa.event.listen(home.warehouse.engine, "commit", lambda _: next(countdown) or postgres.crash())
    with pytest.raises(Outage, match="Cannot use the warehouse"):
        week.whole_week(home)
    with pytest.raises(Outage, match="Cannot use the warehouse"):
        week.whole_week(Home(home.path))
    postgres.start()
    week.assert_nothing_half_done(home, *undisturbed)
    week.whole_week(home)
    assert week.outcome(home) == undisturbed[1]


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=30m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("Only root can mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_blames_no_file_and_publishes_nothing_by_half(small_disk, mlflow_template, undisturbed):
    home = Home.create(small_disk / "home", QUICK_SETTINGS)
    shutil.copy(mlflow_template, home.path)
    week.deliver(week.publish_last_week(home))
    filler, errors = small_disk / "filler", []
    # With more room each time, the disk fills at a later step.
    for room in (0, *(2**power for power in range(13, 25))):
        filler.write_bytes(bytes(max(0, shutil.disk_usage(small_disk).free - room)))
        try:
            week.whole_week(Home(home.path))
            break
        except Exception as error:
            errors.append(error)
        finally:
            filler.unlink()
        week.assert_nothing_half_done(home, *undisturbed)
    assert len(errors) > 3
    assert not [error for error in errors if isinstance(error, TocsinError)], "Airflow would not retry these"
    assert week.outcome(home) == undisturbed[1]
