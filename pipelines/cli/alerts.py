"""`tocsin alerts`: the watchdog that needs no Airflow."""

from typing import Annotated

import typer

from models.errors import TocsinError
from pipelines.cli.homes import HomeOption


def alerts(
    test: Annotated[bool, typer.Option("--test", help="Only send each address a test message.")] = False,
    home: HomeOption = None,
) -> None:
    """Raise and send today's alerts. From cron, it notices when no DAG runs at all."""
    from pipelines.home import Home
    from pipelines.products.bulletin import outbox

    opened = Home(home)
    if not test:
        outbox.raise_alerts(opened)
        outbox.deliver(opened)
        return
    if not (channels := outbox.channels(opened)):
        raise TocsinError(
            f"There is no address to send to. List some in alerts.notify, in {opened.settings_file}."
        )
    problems = {
        name: outbox.send(address, "Tocsin: a test", ["Alerts reach you."])
        for name, address in channels.items()
    }
    for name, problem in problems.items():
        print(f"{name}: {problem or 'sent'}")
    if any(problems.values()):
        raise TocsinError("Not every address was reached.")
