"""The Wikipedia half of `outbreak_events`."""

import datetime as dt
from typing import Any

from airflow.sdk import Asset, task

from dags.common import run_id, step
from pipelines.clock import RunTime
from pipelines.outcomes import NothingToDo

NOT_BEGUN = "The run has no cutoff or no model."
# Airflow takes no docstring from a mapped task.
READ_DOC = """
Works out and stores what each new revision of one article changed. Skipped if no article has any.

**If it fails:** this article is published as far as it was read, with a note, and the others whole.
Clear the task: it goes on where it stopped.
"""


@task(task_display_name="List Wikipedia articles with new revisions")
def list_articles(cutoff: str, version: int) -> list[str]:
    """Finds the articles with revisions that this model has not read. Skipped if the home has no Wikipedia.

    **If it fails:** look at the warehouse and at MLflow's database. The series go out without the new
    revisions, and their notes say so.
    """
    from pipelines.products.wikipedia.changes import unread_articles
    from pipelines.products.wikipedia.model import model_digest

    with step() as home:
        return unread_articles(home.warehouse, RunTime.parse(cutoff), model_digest(home, version))


@task(
    task_display_name="Read a Wikipedia article",
    doc_md=READ_DOC,
    execution_timeout=dt.timedelta(hours=2),
    max_active_tis_per_dagrun=2,
    map_index_template="{{ task.op_kwargs['article'] }}",
)
def read_article(cutoff: str, version: int, article: str) -> None:
    from pipelines.products.wikipedia.changes import read_new
    from pipelines.products.wikipedia.model import load_model

    with step() as home:
        read_new(home.warehouse, RunTime.parse(cutoff), load_model(home, version), article)


@task(
    task_display_name="Publish outbreak series", outlets=[Asset("outbreak_series")], trigger_rule="all_done"
)
def publish_series(cutoff: str | None, version: int | None) -> int:
    """Flags bad edits, scores each version against any official totals, and publishes in one transaction.

    **If it fails:** the last series stay, marked stale, and the events still go out. Clear the task.
    """
    from pipelines.products.wikipedia.inputs import article_keys

    with step() as home:
        if cutoff is None or version is None:
            raise NothingToDo(NOT_BEGUN)
        time = RunTime.parse(cutoff)
        with home.warehouse.reading() as connection:
            article_keys(connection, time)  # With none, the task is skipped before the model loads.

        from pipelines.products.wikipedia import model, weekly

        return weekly.publish(home, time, model.load_model(home, version), run_id())


@task(task_display_name="Plot errors against official totals")
def plot_errors(edition: int) -> None:
    """Logs each version's RMSE over time in MLflow. Skipped if no official totals overlap an article.

    **If it fails:** not urgent, since the series and events are out. Look at MLflow's database.
    """
    from pipelines.products.wikipedia.plots import log_errors

    with step() as home:
        log_errors(home, edition)


@task(task_display_name="Note a failure of the series", trigger_rule="one_failed")
def note_setback(cutoff: str | None) -> str:
    """Runs only if the series were not published. It marks them stale, and lets the events go on.

    **If it fails:** the warehouse cannot be written to, so there are no events either.
    """
    from pipelines.products.wikipedia import setbacks

    with step() as home:
        if cutoff is None:
            raise NothingToDo(NOT_BEGUN)
        return setbacks.note_setback(home, RunTime.parse(cutoff))


def wikipedia_tasks(cutoff: Any, version: Any) -> Any:
    """Return the note of a failure, whose task is skipped when there is none."""
    read = read_article.partial(cutoff=cutoff, version=version).expand(article=list_articles(cutoff, version))
    edition, setback = publish_series(cutoff, version), note_setback(cutoff)
    read >> edition >> setback
    plot_errors(edition)
    return setback
