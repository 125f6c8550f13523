"""Farms: accuracy on two epidemics, contact chains, and the commands' time and memory at scale."""

import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import Bench, Figures
from models.farm.methods import TOP_SHARE, risk_metrics
from models.farm.simulation import World, simulate

TRANSFERS = "geo/epicontacttrace/transfers.csv"
WINDOW = ["--end", "2005-10-31", "--days", "90"]
ANSWERS = {
    "inDegree": "in_degree",
    "outDegree": "out_degree",
    "ingoingContactChain": "ingoing_chain",
    "outgoingContactChain": "outgoing_chain",
}
NATION = World(farms=60_000, vehicles=60_000, days=21, introductions=300, by_vehicle=0.01)
VISITS, CASES = 3_600_000, 500


def accuracy(bench: Bench, cases: Path, *options: str) -> Figures:
    out, _ = bench.output(".csv", "farm-risk", "--cases", cases, *options)
    risks = pd.read_csv(out, parse_dates=["as_of"])
    pairs = risks.reset_index().merge(pd.read_csv(cases, parse_dates=["date_confirmed"]))
    hits = pairs["index"][(pairs["date_confirmed"] - pairs["as_of"]).dt.days.between(1, 7)]
    found = risks.assign(day=risks["as_of"], is_case=risks.index.isin(hits))
    scores, by_week = risk_metrics(found), found.groupby("day")
    totals = by_week[["risk", "is_case"]].sum()
    # Rounded down to whole farms, as for the quoted peers. The contest's metric rounds up.
    is_top = by_week["risk"].rank(method="first", ascending=False, pct=True) <= TOP_SHARE
    return {
        "auc": scores["auc"],
        "caught": is_top[found["is_case"]].mean(),
        "ratio": scores["expected_over_observed"],
        "count_error": (totals["risk"] - totals["is_case"]).abs().sum() / totals["is_case"].sum(),
    }


def beside_kernel(bench: Bench, cases: Path, *options: str) -> Figures:
    kernel = accuracy(bench, cases, *options, "--model=kernel")
    return accuracy(bench, cases, *options) | {f"kernel_{name}": value for name, value in kernel.items()}


def cumbria(bench: Bench) -> Figures:
    farms, cases = (bench.file(f"geo/cumbria-fmd/{name}.csv") for name in ("farms", "cases"))
    return beside_kernel(bench, cases, f"--farms={farms}", "--as-of=2001-03-15", "--weeks=26")


def jolly_island(bench: Bench) -> Figures:
    names = ("population", "cases_all", "movement")
    farms, cases, moves = (bench.file(f"geo/jolly-island/{name}.csv") for name in names)
    return beside_kernel(
        bench, cases, f"--farms={farms}", f"--moves={moves}", "--as-of=2026-01-13", "--weeks=12"
    )


def chains(bench: Bench) -> Figures:
    theirs = bench.file("geo/epicontacttrace/network_summary_2005-10-31_90d.csv")
    answers = pd.read_csv(theirs, index_col="root")[list(ANSWERS)].rename(columns=ANSWERS)
    out, _ = bench.output(".csv", "trace", bench.file(TRANSFERS), *WINDOW)
    differs = pd.read_csv(out, index_col="holding").ne(answers).any(axis=1)
    return {"differing": differs.sum(), "holdings": len(differs)}


def chains_of_copies(bench: Bench) -> Figures:
    moves, copies = pd.read_csv(bench.file(TRANSFERS), dtype={"id": "str"}), bench.folder() / "copies.csv"
    ends = moves[["source", "destination"]]
    shifted = [moves.assign(**(ends + copy * (ends.max(axis=None) + 1))) for copy in range(10)]
    pd.concat(shifted).to_csv(copies, index=False)
    return {"trace": bench.output(".csv", "trace", copies, *WINDOW)[1]}


def nation(bench: Bench) -> Figures:
    records, folder = simulate(NATION), bench.folder()
    visits, cases = records.visits.tail(VISITS), records.cases.tail(CASES)
    # Trackers report to the second, which gives the reader far more distinct times.
    seconds = pd.to_timedelta(np.random.default_rng(0).integers(60, size=len(visits)), "s")
    tables = {"farms": records.farms, "cases": cases, "visits": visits.assign(time=visits["time"] + seconds)}
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    files = [f"--{name}={folder / name}.csv" for name in tables]
    as_of = NATION.start + dt.timedelta(days=NATION.days - 1)
    return {
        "risk": bench.output(".csv", "farm-risk", *files, f"--as-of={as_of}")[1],
        "visits": len(visits),
        "vehicles": visits["vehicle_id"].nunique(),
        "cases": len(cases),
    }
