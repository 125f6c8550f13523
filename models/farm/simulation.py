"""A simulated poultry industry, and an epidemic that spreads in it both locally and by vehicle."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from models.farm.country import Records

# Each kind of farm: its share, and how easily it is infected.
KINDS = {"layer": (0.3, 1.3), "broiler": (0.45, 0.5), "duck": (0.25, 1.8)}
# Each purpose: its share of the vehicles, and how well it carries the virus.
PURPOSES = {
    "feed": (0.45, 0.5),
    "egg": (0.2, 2.0),
    "live bird": (0.15, 1.5),
    "manure": (0.1, 1.5),
    "vet": (0.1, 0.3),
}
FARMS_A_KM2, FARMS_A_CLUSTER, STOPS, CUSTOMERS = 0.12, 80, 4, 25
MILLS = 5


@dataclass(frozen=True)
class World:
    """`local` is the daily hazard from a farm next door, and `by_vehicle` that of a freshly soiled vehicle.

    Controls cut both by the share `control` each day.
    """

    seed: int = 0
    farms: int = 3000
    vehicles: int = 450
    days: int = 70
    start: dt.date = dt.date(2026, 1, 1)
    introductions: int = 6
    local: float = 0.004
    reach_km: float = 1.5
    tail: float = 2.5
    by_vehicle: float = 0.08
    half_life_days: float = 1.0
    kept_at_a_stop: float = 0.7
    latent_days: int = 2
    days_to_suspicion: float = 6.0
    round_km: float = 45.0
    control: float = 0.0


def simulate(world: World) -> Records:
    """More days only add to the end of the same records."""
    lots = np.random.default_rng(world.seed)
    farms = make_farms(world, lots)
    points = farms[["x", "y"]].to_numpy() / 1000
    susceptibility = farms["type"].map({kind: own[1] for kind, own in KINDS.items()}).to_numpy()
    purposes = lots.choice(len(PURPOSES), world.vehicles, p=[own[0] for own in PURPOSES.values()])
    carrying = world.by_vehicle * np.array([own[1] for own in PURPOSES.values()])[purposes]
    bases = points[lots.integers(world.farms, size=world.vehicles)]
    wanted = bases[:, None] + lots.normal(0, world.round_km / 2, (world.vehicles, CUSTOMERS, 2))
    customers = KDTree(points).query(wanted)[1]
    delays = world.latent_days + np.ceil(lots.gamma(4, world.days_to_suspicion / 4, world.farms))
    confirming = delays + lots.integers(1, 4, world.farms)

    infected = np.full(world.farms, np.inf)
    infected[lots.choice(world.farms, world.introductions, replace=False)] = 0
    soiling, fleet, visits = np.zeros(world.vehicles), np.arange(world.vehicles), []
    for day in range(world.days):
        is_open = day <= infected + delays
        is_shedding = (day >= infected + world.latent_days) & (day <= infected + confirming)
        hazard = np.zeros(world.farms)
        for source in points[is_shedding]:
            hazard += world.local / (1 + (np.hypot(*(points - source).T) / world.reach_km) ** world.tail)
        is_working = lots.random(world.vehicles) < 0.75
        loading = np.column_stack(
            [fleet, world.farms + fleet % MILLS, np.full(world.vehicles, 1440 * day + 360)]
        )
        visits.append(loading[is_working & (purposes == 0)])
        for stop in range(STOPS):
            sites = customers[fleet, lots.integers(CUSTOMERS, size=world.vehicles)]
            calls = is_working & is_open[sites]
            np.add.at(hazard, sites[calls], (carrying * soiling)[calls])
            soiling = np.where(calls, np.maximum(soiling * world.kept_at_a_stop, is_shedding[sites]), soiling)
            soiling *= 0.5 ** (1 / STOPS / world.half_life_days)
            minutes = 1440 * day + 420 + 150 * stop + lots.integers(120, size=world.vehicles)
            visits.append(np.column_stack([fleet, sites, minutes])[calls])
        hazard *= (1 - world.control) ** day
        infected[np.isinf(infected) & (lots.random(world.farms) < -np.expm1(-hazard * susceptibility))] = day
    return as_records(world, farms, np.vstack(visits), purposes, infected + delays, infected + confirming)


def make_farms(world: World, lots: np.random.Generator) -> pd.DataFrame:
    side = 1000 * np.sqrt(world.farms / FARMS_A_KM2)
    centres = lots.uniform(0, side, (world.farms // FARMS_A_CLUSTER + 1, 2))
    clustered = centres[lots.integers(len(centres), size=world.farms)] + lots.normal(
        0, 5000, (world.farms, 2)
    )
    x, y = np.where(
        lots.random((world.farms, 1)) < 0.7, clustered, lots.uniform(0, side, (world.farms, 2))
    ).T.round()
    kinds = lots.choice(list(KINDS), world.farms, p=[own[0] for own in KINDS.values()])
    ids = [f"F{number:04}" for number in range(1, world.farms + 1)]
    birds = lots.lognormal(10, 0.8, world.farms).round(-2)
    return pd.DataFrame({"farm_id": ids, "x": x, "y": y, "type": kinds, "birds": birds, "is_farm": True})


def as_records(
    world: World,
    farms: pd.DataFrame,
    visits: np.ndarray,
    purposes: np.ndarray,
    suspected: np.ndarray,
    confirmed: np.ndarray,
) -> Records:
    start, is_known = pd.Timestamp(world.start), confirmed < world.days
    mills = pd.DataFrame({"farm_id": [f"MILL{n + 1}" for n in range(MILLS)], "is_farm": False})
    sites = pd.concat([farms, mills], ignore_index=True)
    dates = {"date_suspected": suspected[is_known], "date_confirmed": confirmed[is_known]}
    cases = farms.loc[is_known, ["farm_id"]].assign(
        **{k: start + pd.to_timedelta(v, "D") for k, v in dates.items()}
    )
    vehicle, site, minute = visits.T
    calls = {
        "vehicle_id": pd.Categorical.from_codes(vehicle, [f"V{n + 1}" for n in range(world.vehicles)]),
        "facility_id": pd.Categorical.from_codes(site, sites["farm_id"]),
        "time": start + pd.to_timedelta(minute, "min"),
        "purpose": pd.Categorical.from_codes(purposes[vehicle], list(PURPOSES)),
    }
    return Records(sites, cases.sort_values("date_confirmed", ignore_index=True), pd.DataFrame(calls))
