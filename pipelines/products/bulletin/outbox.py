"""Alerts are stored first and sent after, so that a failed delivery is tried again and none is sent twice."""

import datetime as dt
import logging
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import sqlalchemy as sa

from pipelines import clock
from pipelines.digests import digest_of
from pipelines.home import Home
from pipelines.outcomes import Outage, WorthRetrying
from pipelines.products.bulletin import PRODUCTS, wording
from pipelines.products.bulletin.rules import FAILED_RUN, FARM, MOST_URGENT, Finding, findings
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
    try:
        record(home, [Finding(FAILED_RUN, subject, message)])
        deliver(home)
    except Outage:  # With no outbox, to tell people twice is better than not at all.
        for address in channels(home).values():
            send(address, home.label("Tocsin: 1 alert"), [f"{message} The warehouse is down or full."])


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
            connection.execute(alert_rows.insert().values(**finding._asdict(), **stamps))
            new += 1
        address_alerts(connection, list(channels(home)))
    return new


def address_alerts(connection: sa.Connection, names: list[str]) -> None:
    """Queue the recent alerts that have no address yet, and those whose address was changed or removed."""
    if not names:
        return
    is_orphan = deliveries.c.sent_at.is_(None) & deliveries.c.channel.not_in(names)
    is_unqueued = deliveries.c.channel.is_(None) & (alert_rows.c.last_seen >= clock.now().date() - QUIET)
    lacking = sa.select(alert_rows.c.id).outerjoin(deliveries).where(is_orphan | is_unqueued).distinct()
    for ids in in_batches(connection.scalars(lacking).all()):
        queued = sa.select(deliveries.c.alert_id, deliveries.c.channel).where(deliveries.c.alert_id.in_(ids))
        if pairs := set(product(ids, names)) - set(map(tuple, connection.execute(queued))):
            rows = [{"alert_id": alert_id, "channel": name, "tries": 0} for alert_id, name in pairs]
            connection.execute(deliveries.insert(), rows)
    connection.execute(deliveries.delete().where(is_orphan))


def deliver(home: Home) -> None:
    """Send each channel one message with all that waits for it. Raises if any could not be reached."""
    failures = []
    with home.lock("outbox"):
        with home.warehouse.writing() as connection:
            address_alerts(connection, list(channels(home)))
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


def summary(alerts: Sequence[Any], farm_risk: float) -> list[str]:
    """A line for each, the most urgent first, but one line for all farms, which names none."""
    told = [(alert.kind, " ".join(alert.message.split())) for alert in alerts if alert.kind != FARM]
    if farms := len(alerts) - len(told):
        passed = f"{wording.counted(farms, 'farm')} passed a risk of {farm_risk:.0%}"
        told.append((FARM, f"{passed} of being confirmed within a week."))
    return [line for _, line in sorted(told, key=lambda each: MOST_URGENT.index(each[0]))]


def lines(home: Home, alerts: Sequence[sa.Row]) -> list[str]:
    told = summary(alerts, home.settings.alerts.farm_risk)
    told += [alert.message for alert in alerts if alert.kind == FARM and home.settings.bulletin.farm_details]
    rest = [f"And {len(told) - MOST_LINES:,} more: see the bulletin."] if len(told) > MOST_LINES else []
    return told[:MOST_LINES] + rest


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
