"""Measure Tocsin against its targets, and print the results as Markdown. docs/benchmarks.md has the method.

Usage: python -m benchmarks [SECTION]..., with the data's folder in TOCSIN_DATA.
"""

import logging
import os
import pkgutil
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.bench import Bench, Figures, NotRun
from benchmarks.tables import print_table
from benchmarks.targets import HEADERS, Row, read_targets

log = logging.getLogger("benchmarks")

# These are too slow to run with their section. Each is named after its benchmark's module.
ON_REQUEST = ["scaling", "year", "suite"]
FAILED = "Failed"


def cpu_seconds() -> float:
    """Of this process and of those that it has waited for."""
    return sum(os.times()[:4])


def outcome(bench: Bench, benchmark: str) -> Figures | str:
    start, cpu = time.perf_counter(), cpu_seconds()
    try:
        figures = pkgutil.resolve_name(f"benchmarks.{benchmark}")(bench)
    except NotRun as reason:
        return f"Not run: {reason}"
    except Exception as error:  # The other rows are still worth having.
        log.exception("%s failed", benchmark)
        return f"{FAILED}: {' '.join(str(error).replace('|', ' ').split())}"
    log.info("%s took %.0f s, %.0f CPU seconds", benchmark, time.perf_counter() - start, cpu_seconds() - cpu)
    return figures


def chosen(targets: dict[str, list[Row]], only: frozenset[str]) -> dict[str, list[Row]]:
    if unknown := only - {*targets, *ON_REQUEST}:
        sys.exit(f"There is no section '{min(unknown)}'. Choose from: {', '.join([*targets, *ON_REQUEST])}.")
    requested = only.intersection(ON_REQUEST)
    picked = {
        section: [
            row for row in rows if not only or section in only or row.benchmark.partition(":")[0] in requested
        ]
        for section, rows in targets.items()
    }
    return {section: rows for section, rows in picked.items() if rows}


def main() -> None:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    only, data = frozenset(" ".join(sys.argv[1:]).replace(",", " ").split()), os.environ.get("TOCSIN_DATA")
    found: dict[str, Figures | str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(data).expanduser().resolve() if data else None, Path(scratch), only)
        for section, rows in chosen(read_targets(), only).items():
            found |= {name: outcome(bench, name) for name in dict.fromkeys(row.benchmark for row in rows)}
            print(f"### {section.capitalize()}\n")
            print_table(HEADERS, [row.cells(found[row.benchmark]) for row in rows])
    if any(isinstance(each, str) and each.startswith(FAILED) for each in found.values()):
        sys.exit("A benchmark failed.")


if __name__ == "__main__":
    main()
