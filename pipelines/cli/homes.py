"""Commands that make a home or describe one."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

HomeOption = Annotated[
    Path | None,
    typer.Option("--home", help="The folder with Tocsin's state. Default: TOCSIN_HOME, else ~/tocsin."),
]


def init(
    profile: Annotated[
        str | None, typer.Option(help="Turn on a region's live sources: hong-kong or us-flusight.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Make a home. Without a profile no live source is on."""
    from pipelines.home import Home
    from pipelines.profiles import settings_text

    made = Home.create(home, settings_text(profile))
    print(f"Made {made.path}. Its settings are in {made.settings_file.name}.")
    if profile:
        print("Put your e-mail address in `contact` there, then: tocsin run")
    else:
        print("Next: tocsin import ili FILE or tocsin import news FILE, then tocsin run")


def demo(
    home: Annotated[Path, typer.Option(help="The demo's own home.")] = Path("demo-home"),
) -> None:
    """Do the weekly run on a simulated world. The first downloads a text encoder, if it can."""
    from pipelines.cli.tables import print_events, print_forecast, print_status
    from pipelines.demo import run_demo
    from pipelines.status import read_status

    made = run_demo(home)
    print_status(read_status(made), ["sources", "quarantine", "champions"])
    print_forecast(made)
    print_events(made)
    option = f"--home {shlex.quote(str(made.path))}"
    print(f"\nAll of this is simulated. Where to look:\n  Airflow and MLflow  tocsin up {option}")
    print(f"  The forecasts       tocsin export forecasts {option}")
    print(f"  The events          tocsin export events {option}")
    print(f"  The data checks     {(made.data_docs / 'index.html').as_uri()}")
    print(f"  The bulletin        {max((made.path / 'bulletins').glob('*.html'))}")


def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False, home: HomeOption = None
) -> None:
    """Show each source's freshness, the last runs, champions and quarantine."""
    from pipelines.cli.tables import print_status
    from pipelines.home import Home
    from pipelines.status import read_status

    found = read_status(Home(home))
    if as_json:
        print(json.dumps(found, indent=2, default=str))
    else:
        print(found["home"])
        print_status(found, [name for name, part in found.items() if isinstance(part, list)])
