"""Six weeks of a simulated avian-influenza epidemic, up to yesterday."""

import datetime as dt
from collections.abc import Iterator

import pandas as pd

from models.farm.country import Records
from models.farm.simulation import World, simulate
from pipelines.sources.base import RawFile

DAYS = 42


def epidemic(today: dt.date, days: int) -> Records:
    start = today - dt.timedelta(days=DAYS)
    return simulate(World(farms=1500, vehicles=220, days=days, start=start, introductions=8, by_vehicle=0.09))


def register(records: Records) -> pd.DataFrame:
    return records.farms.assign(type=records.farms["type"].fillna("feed mill")).drop(columns="is_farm")


def as_files(tables: dict[str, pd.DataFrame]) -> Iterator[tuple[str, RawFile]]:
    for source, rows in tables.items():
        yield source, RawFile(f"simulated_{source}.csv", rows.to_csv(index=False).encode())


def farm_files(today: dt.date) -> Iterator[tuple[str, RawFile]]:
    records = epidemic(today, DAYS)
    return as_files({"farms": register(records), "farm-cases": records.cases, "visits": records.visits})


def next_weeks_farm_files(today: dt.date) -> Iterator[tuple[str, RawFile]]:
    records = epidemic(today, DAYS + 7)
    is_new = records.visits["time"] >= pd.Timestamp(today)
    return as_files({"farm-cases": records.cases, "visits": records.visits[is_new]})
