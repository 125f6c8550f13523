"""
### Daily poll of the news feeds

A feed lists only its latest items, so a weekly visit would miss some. This takes them in each day, for
`outbreak_events` to read. It is skipped when tocsin.toml has no news feed.

**On call:** not urgent, unless one feed stays red for days and its items scroll out of reach.
"""

from airflow.sdk import dag, task

from dags.common import LOAD_ARGS, replay, run_id, scheduled_dag, step

DAILY = "0 3 * * *"


@task(task_display_name="Poll news feeds", **LOAD_ARGS)
def poll_news() -> None:
    """Archives, checks and stores the feeds' new items, with their articles.

    **If it fails:** the log's last lines name the feed that is down. The others were still stored, and
    tomorrow's run asks it again.
    """
    from pipelines.collect import collect

    with step() as home:
        collect(home, "news", run_id(), live=replay() is None, inbox=False)


@dag(**scheduled_dag("poll_feeds", "Takes in the news feeds each day", __doc__, DAILY))
def poll_feeds() -> None:
    poll_news()


poll_feeds()
