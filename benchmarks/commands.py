"""Running a command as a user does, and measuring what it costs."""

import os
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import psutil

ROOT = Path(__file__).parents[1]
TOCSIN = Path(sys.executable).with_name("tocsin")
SAMPLE_SECONDS = 0.05


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    """Start-up is included, and so is every process that the command starts."""

    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{1 if self.seconds >= 1 else 2}f} s, {self.gigabytes:.2f} GB"


def measure(command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as output, ThreadPoolExecutor(1) as pool:
        start, before, ended = time.perf_counter(), os.times(), Event()
        process = psutil.Popen(command, env={**os.environ, **(variables or {})}, stdout=output, stderr=output)
        peak = pool.submit(peak_bytes, process, ended)
        try:
            # psutil's own wait polls, which would add to the time of a quick command.
            status = os.waitpid(process.pid, 0)[1]
        finally:
            ended.set()
        seconds, after = time.perf_counter() - start, os.times()
        if status:
            output.seek(0)
            said = output.read().strip().rpartition("\n")[2]
            raise CommandFailed(f"{Path(command[0]).name} {command[1]}: {said}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu, peak.result() / 1e9)


def peak_bytes(root: psutil.Process, ended: Event) -> int:
    """The kernel's own figure is that of the largest single process, so the tree is sampled instead."""
    peak = 0
    while not ended.is_set():
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [root, *root.children(recursive=True)]))
        ended.wait(SAMPLE_SECONDS)
    return peak


def tocsin(home: Path, *arguments: str | Path, **variables: str) -> Cost:
    """Even a command that needs no home is given one, so that it cannot use the user's stored fits."""
    return measure([TOCSIN, *arguments], {"TOCSIN_HOME": str(home), **variables})
