"""Farms: accuracy on two epidemics, contact chains, and the whole commands' time and memory at scale.

Usage: python -m benchmarks.farms DATA, where DATA/geo holds cumbria-fmd, jolly-island and epicontacttrace.
"""

import argparse
import datetime as dt
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import print_table
from models.farm.methods import risk_metrics
from models.farm.simulation import World, simulate

TOCSIN = Path(sys.executable).with_name("tocsin")
WINDOW = ["--end", "2005-10-31", "--days", "90"]
ANSWERS = {
    "inDegree": "in_degree",
    "outDegree": "out_degree",
    "ingoingContactChain": "ingoing_chain",
    "outgoingContactChain": "outgoing_chain",
}
NATION = World(farms=60_000, vehicles=60_000, days=21, introductions=300, by_vehicle=0.01)
VISITS, CASES = 3_600_000, 500


def tocsin(*arguments: str | Path) -> str:
    """Run a command, and return its time and peak memory."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen([TOCSIN, *arguments]).pid, 0)
    if status:
        sys.exit(f"tocsin {arguments[0]} failed.")
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 2**20:.2f} GB"


def accuracy(name: str, cases: Path, out: Path, *options: str | Path) -> list[list[str]]:
    tocsin("farm-risk", "--cases", cases, *options, "--out", out)
    risks = pd.read_csv(out, parse_dates=["as_of"])
    pairs = risks.reset_index().merge(pd.read_csv(cases, parse_dates=["date_confirmed"]))
    hits = pairs["index"][(pairs["date_confirmed"] - pairs["as_of"]).dt.days.between(1, 7)]
    found = risks.assign(day=risks["as_of"], is_case=risks.index.isin(hits))
    scores, weeks = risk_metrics(found), found.groupby("day")[["risk", "is_case"]].sum()
    error = (weeks["risk"] - weeks["is_case"]).abs().sum() / weeks["is_case"].sum()
    return [
        [f"{name}: AUC / cases in the top 5%", f"{scores['auc']:.3f} / {scores['recall_top5']:.2f}"],
        [
            f"{name}: expected ÷ observed / count error",
            f"{scores['expected_over_observed']:.2f} / {error:.2f}",
        ],
    ]


def chains(folder: Path, scratch: Path) -> list[list[str]]:
    out, copies = scratch / "chains.csv", scratch / "copies.csv"
    tocsin("trace", folder / "transfers.csv", *WINDOW, "--out", out)
    answers = pd.read_csv(folder / "network_summary_2005-10-31_90d.csv", index_col="root")
    answers = answers[list(ANSWERS)].rename(columns=ANSWERS)
    differing = pd.read_csv(out, index_col="holding").ne(answers).any(axis=1).sum()
    moves = pd.read_csv(folder / "transfers.csv", dtype={"id": "str"})
    ends = moves[["source", "destination"]]
    shifted = [moves.assign(**(ends + copy * (ends.max(axis=None) + 1))) for copy in range(10)]
    pd.concat(shifted).to_csv(copies, index=False)
    return [
        ["Holdings that differ from EpiContactTrace", str(differing)],
        ["Chains for ten disjoint copies", tocsin("trace", copies, *WINDOW, "--out", out)],
    ]


def write_nation(scratch: Path) -> str:
    records = simulate(NATION)
    visits, cases = records.visits.tail(VISITS), records.cases.tail(CASES)
    # Trackers report to the second, which gives the reader far more distinct times.
    seconds = pd.to_timedelta(np.random.default_rng(0).integers(60, size=len(visits)), "s")
    visits.assign(time=visits["time"] + seconds).to_csv(scratch / "visits.csv", index=False)
    cases.to_csv(scratch / "cases.csv", index=False)
    records.farms.to_csv(scratch / "farms.csv", index=False)
    return f"{len(visits):,} visits, {visits['vehicle_id'].nunique():,} vehicles, {len(cases)} cases"


def national(scratch: Path) -> list[list[str]]:
    # A command's peak memory starts from its parent's, so the simulation runs elsewhere.
    with ProcessPoolExecutor(1) as pool:
        size = pool.submit(write_nation, scratch).result()
    files = [f"--{name}={scratch / name}.csv" for name in ("farms", "cases", "visits")]
    as_of = NATION.start + dt.timedelta(days=NATION.days - 1)
    return [
        [f"{size}; file to risk", tocsin("farm-risk", *files, f"--as-of={as_of}", "--out", scratch / "r.csv")]
    ]


def main(folder: Path) -> None:
    cumbria, jolly = folder / "cumbria-fmd", folder / "jolly-island"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        out = scratch / "risks.csv"
        rows = accuracy(
            "Cumbria",
            cumbria / "cases.csv",
            out,
            "--farms",
            cumbria / "farms.csv",
            "--as-of=2001-03-15",
            "--weeks=26",
        )
        files = ["--farms", str(jolly / "population.csv"), "--moves", str(jolly / "movement.csv")]
        rows += accuracy(
            "Jolly Island", jolly / "cases_all.csv", out, *files, "--as-of=2026-01-13", "--weeks=12"
        )
        rows += chains(folder / "epicontacttrace", scratch) + national(scratch)
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data / "geo")
