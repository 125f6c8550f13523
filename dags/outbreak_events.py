"""
### Weekly outbreak events

Loads news, labels and Wikipedia's revisions, and retrains the text model if its labels have changed. It
publishes Wikipedia's figures to `outbreak_series`, and the outbreaks that either source reports to `events`
and `event_reports`. It is skipped while the home has neither.

- A scheduled or plain manual run is **live**: it fetches, and its `as_of` is today.
- A backfill, or a run given `as_of`, is a **replay**: it fetches nothing and sees only what was known then.
- Running it again is always safe.

**On call:** a red source alone is not urgent, since the run goes on with the news that it has. A red
*check*, *train* or *publish* means no events this week. A red Wikipedia task holds up only the series.
`tocsin status` shows the cause.
"""

import datetime as dt

from airflow.sdk import Asset, dag, task

from dags.common import begin_run, load_tasks, run_id, step, weekly_dag
from dags.wikipedia_tasks import wikipedia_tasks
from pipelines.clock import RunTime
from pipelines.products.events import PRODUCT


@task(task_display_name="Check freshness", trigger_rule="all_done")
def check() -> str:
    """Freezes the run's cutoff, and publishes `source_health` for each feed. Skipped with nothing to read.

    **If it fails:** the home has no news or Wikipedia, and none could be loaded. See the load task's log.
    """
    from pipelines.products.events.inputs import known_articles

    with step() as home:
        time = begin_run(home, PRODUCT)
        known_articles(home, time, run_id())
    return time.cutoff.isoformat()


@task(task_display_name="Train and compare models", execution_timeout=dt.timedelta(hours=4))
def train(cutoff: str) -> int:
    """Sets the text models against each other in MLflow, unless the labels and settings are unchanged.

    **If it fails:** look at MLflow's database, the disk and the memory. The champion and the published
    events are unchanged. Clear the task once that is mended.
    """
    from pipelines.products.events import training

    with step() as home:
        return training.train(home, RunTime.parse(cutoff))


@task(
    task_display_name="Extract and publish events",
    outlets=[Asset("events")],
    trigger_rule="none_failed_min_one_success",
    execution_timeout=dt.timedelta(hours=4),
)
def publish(cutoff: str, version: int, setback: str | None) -> int:
    """Reads the articles that this version has not, merges all reports, and publishes in one transaction.

    **If it fails:** readers still see a whole earlier edition. Clear the task: it goes on where it stopped.
    """
    from pipelines.products.events import training, weekly

    with step() as home:
        extractor = training.load_extractor(home, version)
        return weekly.publish(home, RunTime.parse(cutoff), version, extractor, run_id(), setback)


@dag(**weekly_dag("outbreak_events", "News and Wikipedia to outbreak events and series", __doc__))
def outbreak_events() -> None:
    cutoff = check()
    load_tasks(PRODUCT) >> cutoff
    version = train(cutoff)
    publish(cutoff, version, wikipedia_tasks(cutoff, version))


outbreak_events()
