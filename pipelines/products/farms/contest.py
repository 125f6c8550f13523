"""The contest of farm models, forward in time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from models.errors import TocsinError
from models.farm import methods
from models.farm.options import FarmOptions
from models.farm.situation import HORIZON, Epidemic
from pipelines.contest import Candidate, Contest, Entry
from pipelines.home import Home
from pipelines.products.farms.bundle import FarmBundle
from pipelines.products.farms.inputs import Inputs
from pipelines.products.farms.plots import cut_off_curves

FEWEST_HELD_OUT = 10


def hold_contest(home: Home, inputs: Inputs, entries: Sequence[Entry[FarmOptions]]) -> Contest:
    epidemic = inputs.epidemic
    days = methods.held_out_days(epidemic, inputs.day)
    cases = sum(epidemic.confirmed_after(day, HORIZON, epidemic.at_risk(day)).sum() for day in days)
    if cases < FEWEST_HELD_OUT:
        why = f"No contest: a fair one needs {FEWEST_HELD_OUT} held-out cases, and there are {cases}."
        return walkover(inputs, Entry(methods.DEFAULT, methods.DEFAULT, epidemic.options), why)
    candidates = [scored(home, inputs, entry, days) for entry in entries]
    return Contest(candidates, methods.METRIC, f"{cases:,} cases, in the last {len(days)} weeks that had any")


def walkover(inputs: Inputs, entry: Entry[FarmOptions], why: str) -> Contest:
    save = fitted(inputs, entry).write
    only = Candidate(entry.name, entry.method, entry.options.model_dump(), save=save)
    return Contest([only], methods.METRIC, "nothing", walkover=why)


def scored(home: Home, inputs: Inputs, entry: Entry[FarmOptions], days: list[int]) -> Candidate:
    params = entry.options.model_dump()
    try:
        found = methods.forward_risks(entry.method, epidemic_of(inputs, entry), days)
    except TocsinError as error:
        return Candidate(entry.name, entry.method, params, failure=str(error))
    table = methods.cut_off_table(found)
    figures = {"cut_offs": cut_off_curves(table, home.label(entry.name))}
    metrics, save = methods.risk_metrics(found), partial(save_refit, inputs, entry)
    return Candidate(entry.name, entry.method, params, metrics, figures, save, tables={"cut_offs": table})


def epidemic_of(inputs: Inputs, entry: Entry[FarmOptions]) -> Epidemic:
    """An epidemic keeps its traced links, so it is shared where the options allow."""
    usual = inputs.epidemic
    return usual if entry.options == usual.options else replace(usual, options=entry.options)


def fitted(inputs: Inputs, entry: Entry[FarmOptions]) -> FarmBundle:
    model = methods.model_class(entry.method).fit(epidemic_of(inputs, entry), inputs.day)
    return FarmBundle(entry.method, entry.options, model)


def save_refit(inputs: Inputs, entry: Entry[FarmOptions], folder: Path) -> None:
    fitted(inputs, entry).write(folder)
