"""The weekly run on a seeded, simulated world."""

from pathlib import Path

from models.errors import TocsinError
from pipelines import clock
from pipelines.demo.files import simulated_files
from pipelines.home import SETTINGS_FILE, Home
from pipelines.launch.runs import run_week
from pipelines.profiles import settings_text


def demo_home(path: Path) -> Home:
    if not (path.expanduser() / SETTINGS_FILE).exists():
        return Home.create(
            path, "# All data in this home is simulated.\nsimulated = true\n\n" + settings_text(None)
        )
    home = Home(path)
    if not home.settings.simulated:
        raise TocsinError(f"{home.path} is a home for real data. Give the demo another folder.")
    return home


def run_demo(path: Path) -> Home:
    home = demo_home(path)
    for source, file in simulated_files(clock.now().date()):
        (home.inbox(source) / file.name).write_bytes(file.body)
    run_week(home, as_of=None)
    return home
