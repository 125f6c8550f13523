"""
### Weekly risk maps

Loads occurrences and reviewers' answers, takes the located reports of the published events, and scores each.
It publishes `occurrences`, `review_queue` and each disease's extent, with a map where there are enough
reports. It runs weekly and whenever events are published, and is skipped while the home has no reports.

- A scheduled or plain manual run is **live**, and its `as_of` is today.
- A backfill, or a run given `as_of`, is a **replay**: it sees only what was known then.
- Running it again is always safe.

**On call:** nothing here is urgent. A red disease keeps its last map, marked stale, and the others go out.
`tocsin status` shows the cause.
"""

import datetime as dt
from collections.abc import Sequence

from airflow.sdk import Asset, AssetOrTimeSchedule, dag, task

from dags.common import begin_run, load_tasks, run_id, step, weekly_dag
from models.errors import TocsinError
from pipelines.clock import RunTime
from pipelines.outcomes import NothingToDo
from pipelines.products.maps import PRODUCT

# Airflow takes no docstring from a mapped task.
MODEL_DOC = """
Holds the contest of one disease's scorers if its reviews have changed, and refits its niche model if the
weighted reports or the covariates have. Skipped if no disease has reviews, or enough reports for a map.

**If it fails:** look at the covariates, the memory and MLflow's database. The disease is published with its
last scorer and map, marked stale. Clear the task once that is mended.
"""


@task(task_display_name="Check freshness", trigger_rule="all_done")
def check() -> str:
    """Freezes the run's cutoff, and publishes `source_health`. Skipped with no reports.

    **If it fails:** the home has no reports, and none could be loaded. See the load task's log.
    """
    from pipelines.products.maps.inputs import require_reports

    with step() as home:
        time = begin_run(home, PRODUCT)
        require_reports(home, time, run_id())
    return time.cutoff.isoformat()


@task(task_display_name="Check reports and list diseases")
def list_diseases(cutoff: str) -> list[str]:
    """Checks locations, stores new reports' features, and lists the diseases that need a model.

    **If it fails:** look at `maps.borders` and the archive. The published maps are unchanged.
    """
    from pipelines.products.maps.plan import diseases_to_model

    with step() as home:
        return diseases_to_model(home, RunTime.parse(cutoff))


@task(
    task_display_name="Score and map a disease",
    doc_md=MODEL_DOC,
    execution_timeout=dt.timedelta(hours=4),
    max_active_tis_per_dagrun=1,
    map_index_template="{{ task.op_kwargs['disease'] }}",
)
def model_disease(cutoff: str, disease: str) -> list[str]:
    from pipelines.products.maps import modelling

    with step() as home:
        return [disease, modelling.model_disease(home, RunTime.parse(cutoff), disease)]


@task(task_display_name="Publish reports and maps", outlets=[Asset("risk_maps")], trigger_rule="all_done")
def publish(cutoff: str | None, outcomes: Sequence[list[str]] | None) -> int:
    """Publishes every disease and the review queue in one transaction, and makes their models champions.

    **If it fails:** readers still see a whole earlier edition. Clear the task.
    """
    with step() as home:
        if cutoff is None:
            raise NothingToDo("The run has no cutoff.")

        from pipelines.products.maps import weekly

        return weekly.publish(home, RunTime.parse(cutoff), dict(filter(None, outcomes or ())), run_id())


@task(task_display_name="Fail the run if a disease failed", trigger_rule="one_failed")
def report_failure() -> None:
    """Skipped unless an earlier task failed, which publishing the other diseases would hide.

    **If it fails:** that is its job. Look at the red task before it.
    """
    with step():
        raise TocsinError("Not every disease was brought up to date.")


settings = weekly_dag("disease_maps", "Reports to validated occurrences and risk maps", __doc__)
settings["schedule"] = AssetOrTimeSchedule(timetable=settings["schedule"], assets=[Asset("events")])


@dag(**settings)
def disease_maps() -> None:
    cutoff = check()
    load_tasks(PRODUCT) >> cutoff
    outcomes = model_disease.partial(cutoff=cutoff).expand(disease=list_diseases(cutoff))
    publish(cutoff, outcomes)
    outcomes >> report_failure()


disease_maps()
