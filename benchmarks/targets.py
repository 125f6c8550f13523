"""The rows of targets.toml, and how measured figures are judged against them."""

import operator
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.bench import Figures
from benchmarks.commands import Cost

HEADERS = ["Measure", "Tocsin", "Peers", "Floor", "Met", "Goal", "Met"]
SIGNS = {"≤": operator.le, "<": operator.lt, "≥": operator.ge, "=": operator.eq}
UNITS = {"": 1, "×": 1, "s": 1, "GB": 1, "ms": 1, "min": 60}


@dataclass(frozen=True)
class Row:
    """targets.toml describes the fields."""

    measure: str
    benchmark: str
    tocsin: str
    floor: dict[str, str]
    goal: dict[str, str] = field(default_factory=dict)
    run: str = ""
    quoted: str = ""
    published: str = ""

    def cells(self, found: Figures | str) -> list[str]:
        """Take the figures, or the reason why there are none."""
        figures = None if isinstance(found, str) else found
        peers = {
            "run": self.run.format_map(figures) if figures else "",
            "quoted": self.quoted,
            "published": self.published,
        }
        return [
            self.measure,
            found if isinstance(found, str) else self.tocsin.format_map(found),
            ". ".join(f"*{kind.capitalize()}:* {text}" for kind, text in peers.items() if text),
            *judged(self.floor, figures),
            *judged(self.goal, figures),
        ]


def read_targets() -> dict[str, list[Row]]:
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {section: [Row(**row) for row in rows] for section, rows in written.items()}


def judged(bounds: dict[str, str], figures: Figures | None) -> list[str]:
    """Return the bounds, and whether each is met."""
    met = [holds(value_of(name, figures), bound) for name, bound in bounds.items()] if figures else []
    words = ["yes" if each else "**no**" for each in met]
    return [" / ".join(bounds.values()), " / ".join(words if len(set(words)) > 1 else words[:1])]


def value_of(name: str, figures: Figures) -> float:
    figure, _, part = name.partition(".")
    value = figures[figure]
    return getattr(value, part) if isinstance(value, Cost) else value


def holds(value: float, bound: str) -> bool:
    if " to " in bound:
        low, high = map(float, bound.split(" to "))
        return low <= value <= high
    if not (match := re.fullmatch(r"(\S) ([\d.]+) ?(\D*)", bound)):
        raise ValueError(f"'{bound}' is not a bound.")
    sign, number, unit = match.groups()
    return bool(SIGNS[sign](value, float(number) * UNITS[unit]))
