"""The time that the test suite takes."""

from benchmarks.bench import Bench, Figures
from benchmarks.commands import ROOT, measure


def tests(bench: Bench) -> Figures:
    bench.require_named("suite")
    return {"tests": measure(["make", "test", "--directory", ROOT, "--old-file", "install"])}
