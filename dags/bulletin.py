"""
### The bulletin and alerts

Raises alerts from the published views, sends them, and writes this week's page to `bulletins/` in the home.
It runs whenever a product is published, and daily, which is how a late run is noticed.

- A backfill, or a run given `as_of`, only writes that week's page. It raises and sends nothing.
- Running it again is always safe: no alert is sent twice.

**On call:** a red *Send alerts* means that someone has not been told something. The alerts wait in the
outbox, and the bulletin shows them.
"""

from airflow.sdk import Asset, AssetAny, AssetOrTimeSchedule, dag, get_current_context, task

from dags.common import HOME_QUEUE, replay, step, weekly_dag
from pipelines import clock
from pipelines.outcomes import NothingToDo

DAILY = "0 12 * * *"
PUBLISHED = ("forecasts", "events", "risk_maps", "farm_risk")


@task(task_display_name="Raise alerts")
def raise_alerts() -> None:
    """Applies the rules to today's views, and puts what is new in the outbox.

    **If it fails:** look at the warehouse. No alert is lost: the next run finds it.
    """
    from pipelines.products.bulletin import outbox

    with step() as home:
        follows_a_product = get_current_context()["dag_run"].run_type == "asset_triggered"
        if replay() or (follows_a_product and not outbox.has_published_today(home)):
            raise NothingToDo("A replay raises no alert.")
        outbox.raise_alerts(home)


@task(task_display_name="Send alerts")
def send_alerts() -> None:
    """Sends each address in `alerts.notify` what is waiting for it.

    **If it fails:** a mail server or webhook is down, or its address is wrong. Every run tries again.
    """
    from pipelines.products.bulletin import outbox

    with step() as home:
        outbox.deliver(home)


@task(task_display_name="Write the bulletin", trigger_rule="all_done", queue=HOME_QUEUE)
def write_page() -> None:
    """Writes the week's page as one HTML file.

    **If it fails:** look at the disk, the archive and MLflow's database. The last file is unchanged.
    """
    from pipelines.web.bulletin.page import write_bulletin

    with step() as home:
        write_bulletin(home, replay() or clock.now().date())


@task(task_display_name="End of the run", trigger_rule="none_failed")
def finish() -> None:
    """Does nothing. It is the last task, so that a page that was written cannot hide a failed delivery.

    **If it fails:** look at the red task before it.
    """


settings = weekly_dag("bulletin", "Published views to alerts and the weekly bulletin", __doc__, DAILY)
assets = AssetAny(*map(Asset, PUBLISHED))
settings["schedule"] = AssetOrTimeSchedule(timetable=settings["schedule"], assets=assets)


@dag(**settings)
def bulletin() -> None:
    sent, written = raise_alerts() >> send_alerts(), write_page()
    sent >> written
    [sent, written] >> finish()


bulletin()
