"""
### Farms to visit first

Loads farms, cases and the traffic between farms. It publishes `farm_risk`, `farm_cases`, `farm_contacts` and
`attack_rates`. It runs weekly, and `tocsin up` starts it whenever a case arrives. It is skipped while the
home has no farms.

- A scheduled or plain manual run is **live**, and its `as_of` is today.
- A backfill, or a run given `as_of`, is a **replay**: it sees only what was known then.
- With `contest` off, as for a new case, it only refits the champion's method.
- Running it again is always safe.

**On call:** urgent during an epidemic, when officers plan their visits by this list. Until a run succeeds
they see the last one. `tocsin status` shows the cause.
"""

from airflow.sdk import Asset, Param, dag, get_current_context, task

from dags.common import begin_run, load_tasks, replay, run_id, step, weekly_dag
from pipelines.clock import RunTime
from pipelines.products.farms import PRODUCT


@task(task_display_name="Check freshness", trigger_rule="all_done")
def check() -> str:
    """Freezes the run's cutoff, and publishes `source_health`. Skipped with no farms.

    **If it fails:** the home has no list of farms, and none could be loaded. See the load task's log.
    """
    from pipelines.products.farms.inputs import require_farms

    with step() as home:
        time = begin_run(home, PRODUCT)
        require_farms(home, time, run_id())
    return time.cutoff.isoformat()


@task(task_display_name="Train and compare models")
def train(cutoff: str) -> int:
    """Holds the contest in MLflow, or only refits the champion's method, and registers the result.

    **If it fails:** look at `[farms]`, the memory and MLflow's database. The last list stays, marked stale.
    """
    from pipelines.products.farms import training

    with step() as home:
        return training.train(home, RunTime.parse(cutoff), get_current_context()["params"]["contest"])


@task(task_display_name="Trace contacts and publish risks", outlets=[Asset("farm_risk")])
def publish(cutoff: str, version: int) -> int:
    """Publishes the four views in one transaction, then makes the version champion.

    **If it fails:** readers still see a whole earlier list, marked stale. Clear the task.
    """
    from pipelines.products.farms import publishing

    with step() as home:
        return publishing.publish(home, RunTime.parse(cutoff), version, run_id())


@task(task_display_name="Mark the last list stale", trigger_rule="one_failed")
def report_failure() -> None:
    """Skipped unless an earlier task failed. Tells readers that the list may lack the newest cases.

    **If it fails:** that is its job. Look at the red task before it.
    """
    from models.errors import TocsinError
    from pipelines.warehouse.editions import mark_stale

    with step() as home:
        reason = "A later run failed, so the list may lack the newest cases."
        mark_stale(home.warehouse, PRODUCT, RunTime.freeze(replay()).as_of, reason)
        raise TocsinError("The farm risks were not brought up to date.")


settings = weekly_dag("farm_risk", "Farms, cases and visits to a ranked list of farms", __doc__)
settings["params"]["contest"] = Param(True, type="boolean", description="Compare all methods")


@dag(**settings)
def farm_risk() -> None:
    cutoff = check()
    load_tasks(PRODUCT) >> cutoff
    publish(cutoff, train(cutoff)) >> report_failure()


farm_risk()
