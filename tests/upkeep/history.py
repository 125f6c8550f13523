"""A home's past with every kind of source, and with each thing that can befall a load."""

import pandas as pd
import pytest

from models.errors import TocsinError
from pipelines.ingest import ingest
from pipelines.upkeep.quarantine import release
from pipelines.warehouse.exports import INPUTS, RECORDS
from tests import farms, maps, news, revisions
from tests.support import as_file, command, export, load, revised, wave


def write_history(home):
    load(home, wave().to_csv(index=False) + "2020-01-04,-4\n2020-01-11,many\n")
    wrong = load(home, revised(wave()), known_at="2025-03-21")
    load(home, revised(wave("2025-03-22")), known_at="2025-03-27")
    command("retract", wrong, "--home", home.path)
    ingest(home, "ili", as_file(wave("2019-03-16")), variable="older")
    with pytest.raises(TocsinError):
        load(home, "no table here")
    for start, known_at in ("2025-01-05", "2025-01-20"), ("2025-01-12", "2025-01-27"):
        weeks = {"Week": pd.date_range(start, periods=2, freq="7D"), "flu: (Peru)": [50, 100]}
        load(home, pd.DataFrame(weeks), "trends", known_at)
    release(home, export(home, "quarantine").query("value == -4")["id"].tolist())
    for cases in 38, 40:
        news.add(home, news.report("a", "2025-03-02", cases=cases))
    revisions.add_revisions(home, revisions.growing(3))
    load(home, maps.reports("a", 5), "occurrences", "2025-03-01")
    maps.answer(home, ["a0"], "valid", "2025-03-02")
    farms.add(home, "farms", farms.FARMS)
    farms.add(home, "farm-cases", farms.CASES + "A,2025-03-01,2025-03-02,confirmed\n")
    return home


def inputs_of(home):
    return {name: export(home, name).to_csv(index=False) for name in (*INPUTS, *RECORDS)}
