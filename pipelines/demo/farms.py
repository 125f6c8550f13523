"""Six weeks of a simulated avian-influenza epidemic, up to yesterday."""

import datetime as dt
from collections.abc import Iterator

from models.farm.simulation import World, simulate
from pipelines.sources.base import RawFile

DAYS = 42


def farm_files(today: dt.date) -> Iterator[tuple[str, RawFile]]:
    start = today - dt.timedelta(days=DAYS)
    records = simulate(
        World(farms=1500, vehicles=220, days=DAYS, start=start, introductions=8, by_vehicle=0.09)
    )
    register = records.farms.assign(type=records.farms["type"].fillna("feed mill")).drop(columns="is_farm")
    for source, rows in ("farms", register), ("farm-cases", records.cases), ("visits", records.visits):
        yield source, RawFile(f"simulated_{source}.csv", rows.to_csv(index=False).encode())
