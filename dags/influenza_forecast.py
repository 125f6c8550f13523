"""
### Weekly influenza forecast

Loads illness counts and their covariates, checks them, holds a contest among the models in MLflow, and
publishes the winner's forecast to the `forecasts` view. Then it scores the earlier ones.

- A scheduled or plain manual run is **live**: it fetches, and its `as_of` is today.
- A backfill, or a run given `as_of`, is a **replay**: it fetches nothing and sees only what was known then.
- Running it again is always safe.

**On call:** a red source alone is not urgent, since the forecast goes on with what is current. A red
*check*, *train* or *publish* means no forecast this week. `tocsin status` shows the cause.
"""

from airflow.sdk import Asset, dag, task

from dags.common import begin_run, load_tasks, run_id, step, weekly_dag
from pipelines.clock import RunTime
from pipelines.products.forecast import PRODUCT


@task(task_display_name="Check freshness", trigger_rule="all_done")
def check() -> str:
    """Freezes the run's cutoff, and publishes `source_health`.

    **If it fails:** the illness data is stale, and the last forecast stays, marked stale. See whether the
    source has published; load the release, and start a new run.
    """
    from pipelines.products.forecast.inputs import current_inputs

    with step() as home:
        time = begin_run(home, PRODUCT)
        current_inputs(home, time)
    return time.cutoff.isoformat()


@task(task_display_name="Train and compare models")
def train(cutoff: str) -> int:
    """Backtests each model on recent weeks, logs them to MLflow, and registers the best.

    **If it fails:** one model's failure never causes this, so look at MLflow's database and the disk.
    The champion and the published forecast are unchanged. Clear the task once that is mended.
    """
    from pipelines.products.forecast import weekly

    with step() as home:
        return weekly.train(home, RunTime.parse(cutoff))


@task(task_display_name="Publish forecasts", outlets=[Asset("forecasts")])
def publish(cutoff: str, version: int) -> int:
    """Writes the version's forecast in one transaction, and makes that version champion.

    **If it fails:** readers still see a whole earlier forecast. Look at the warehouse, then clear the task.
    """
    from pipelines.products.forecast import weekly

    with step() as home:
        return weekly.publish(home, RunTime.parse(cutoff), version, run_id())


@task(task_display_name="Score past forecasts", outlets=[Asset("forecast_scores")])
def score() -> int:
    """Scores earlier forecasts against new and revised values, in the `forecast_scores` view.

    **If it fails:** not urgent. This week's forecast is out, and the next run catches up on the scores.
    """
    from pipelines.products.forecast.scores import update_scores

    with step() as home:
        return update_scores(home.warehouse)


@dag(
    **weekly_dag(
        "influenza_forecast", "Illness counts, weather and searches to a published forecast", __doc__
    )
)
def influenza_forecast() -> None:
    cutoff = check()
    load_tasks(PRODUCT) >> cutoff
    publish(cutoff, train(cutoff)) >> score()


influenza_forecast()
