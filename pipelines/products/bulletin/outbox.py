"""Alerts are stored first and sent after, so that a failed delivery is tried again and none is sent twice."""

import datetime as dt
import logging
from collections.abc import Iterable, Sequence

import sqlalchemy as sa
from filelock import FileLock

from pipelines import clock
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.outcomes import WorthRetrying
from pipelines.products.bulletin import PRODUCTS, wording
from pipelines.products.bulletin.rules import FAILED_RUN, FARM, Finding, findings
from pipelines.products.bulletin.week import Week
from pipelines.warehouse.database import in_batches
from pipelines.warehouse.schema import alert_rows, deliveries

log = logging.getLogger(__name__)

# A finding that comes back after this long is a new alert. A failure is news again each week.
QUIET, QUIET_FAILURE = dt.timedelta(days=8), dt.timedelta(days=6)
MOST_LINES = 40


def has_published_today(home: Home) -> bool:
    today = clock.now().date()
    with home.warehouse.reading() as connection:
        return today in map(Week(connection, today).as_of, PRODUCTS)


def raise_alerts(home: Home) -> None:
    with home.warehouse.reading() as connection:
        found = list(findings(Week(connection, clock.now().date()), home.settings.alerts))
    log.info("Raised %s", wording.counted(record(home, found), "new alert"))


def report_failure(home: Home, subject: str, message: str) -> None:
    """Sent at once, since the DAG that sends the others may be failing too."""
    record(home, [Finding(FAILED_RUN, subject, message)])
    deliver(home)


def channels(home: Home) -> dict[str, str]:
    """Each address under a name that gives none of it away."""
    addresses = (address.get_secret_value() for address in home.settings.alerts.notify)
    return {f"{address.partition('://')[0][:20]} {digest_of(address)[:6]}": address for address in addresses}


def record(home: Home, found: Iterable[Finding]) -> int:
    today, new = clock.now().date(), 0
    with home.warehouse.writing() as connection:
        is_failure = alert_rows.c.kind == FAILED_RUN
        is_open = sa.case(
            (is_failure, alert_rows.c.as_of > today - QUIET_FAILURE),
            else_=alert_rows.c.last_seen >= today - QUIET,
        )
        still = {
            (row.kind, row.subject): row.id
            for row in connection.execute(sa.select(alert_rows).where(is_open))
        }
        for finding in {finding[:2]: finding for finding in found}.values():
            if finding[:2] in still:
                connection.execute(
                    alert_rows.update().filter_by(id=still[finding[:2]]).values(last_seen=today)
                )
                continue
            stamps = {"as_of": today, "last_seen": today, "simulated": home.settings.simulated}
            added = alert_rows.insert().values(**finding._asdict(), **stamps).returning(alert_rows.c.id)
            alert_id, new = connection.scalar(added), new + 1
            for channel in channels(home):
                connection.execute(deliveries.insert().values(alert_id=alert_id, channel=channel, tries=0))
    return new


def deliver(home: Home) -> None:
    """Send each channel one message with all that waits for it. Raises if any could not be reached."""
    failures = []
    with FileLock(home.path / "outbox.lock"):
        for channel, address in channels(home).items():
            is_waiting = (deliveries.c.channel == channel) & deliveries.c.sent_at.is_(None)
            with home.warehouse.reading() as connection:
                waiting = connection.execute(
                    sa.select(alert_rows).join(deliveries).where(is_waiting).order_by("id")
                ).all()
            if not waiting:
                continue
            problem = send(
                address, home.label(f"Tocsin: {wording.counted(len(waiting), 'alert')}"), lines(home, waiting)
            )
            outcome = {
                "tries": deliveries.c.tries + 1,
                "problem": problem,
                "sent_at": None if problem else clock.now(),
            }
            with home.warehouse.writing() as connection:
                for ids in in_batches(alert.id for alert in waiting):
                    connection.execute(
                        deliveries.update().where(is_waiting, deliveries.c.alert_id.in_(ids)).values(outcome)
                    )
            if problem:
                failures.append(f"{channel}: {problem}.")
            else:
                log.info("Sent %s to %s", wording.counted(len(waiting), "alert"), channel)
    if failures:
        raise WorthRetrying(f"Alerts are waiting to be sent. {' '.join(failures)}")


def lines(home: Home, alerts: Sequence[sa.Row]) -> list[str]:
    farms = [alert for alert in alerts if alert.kind == FARM]
    told = [" ".join(alert.message.split()) for alert in alerts if alert.kind != FARM]
    if farms:
        told.insert(0, farms_passed(len(farms), home.settings.alerts.farm_risk))
    told += [alert.message for alert in farms if home.settings.bulletin.farm_details]
    rest = [f"And {len(told) - MOST_LINES:,} more: see the bulletin."] if len(told) > MOST_LINES else []
    return told[:MOST_LINES] + rest


def farms_passed(count: int, risk: float) -> str:
    return f"{wording.counted(count, 'farm')} passed a risk of {risk:.0%} of being confirmed within a week."


def send(address: str, title: str, told: list[str]) -> str | None:
    """Return what went wrong. Apprise's own account can quote the address, which holds a secret."""
    import apprise

    logging.getLogger("apprise").disabled = True
    service = apprise.Apprise()
    if not service.add(address):
        return "the address is not one that Apprise knows"
    is_sent = service.notify(
        "\n".join(f"- {line}" for line in told), title, body_format=apprise.NotifyFormat.TEXT
    )
    return None if is_sent else "it could not be reached, or refused the message"
