"""What vehicle visits add, on simulated epidemics whose parameters are drawn at random.

Usage: python -m benchmarks.farm_simulations
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.tables import print_table
from models.errors import TocsinError
from models.farm.country import Country, Records, day_number
from models.farm.methods import forward_risks, risk_metrics
from models.farm.options import FarmOptions
from models.farm.simulation import World, simulate
from models.farm.situation import Epidemic

SEEDS = range(100, 106)
DAYS = (21, 35, 49)


def drawn_world(seed: int, vehicles_carry: bool) -> World:
    lots = np.random.default_rng(seed)
    reach = lots.uniform(0.8, 2.5)
    return World(
        seed=seed,
        days=DAYS[-1] + 8,
        introductions=12,
        local=(0.005 if vehicles_carry else 0.025) * (1.5 / reach) ** 1.5,
        reach_km=reach,
        tail=lots.uniform(2.1, 3),
        by_vehicle=lots.uniform(0.06, 0.14) * vehicles_carry,
        half_life_days=lots.uniform(0.4, 2.5),
        kept_at_a_stop=lots.uniform(0.5, 0.9),
        latent_days=int(lots.integers(1, 5)),
        days_to_suspicion=lots.uniform(4, 9),
        round_km=lots.uniform(25, 70),
        control=lots.uniform(0, 0.01),
    )


def weeks(method: str, records: Records, world: World) -> pd.DataFrame:
    epidemic = Epidemic(Country.of(records), FarmOptions())
    found = forward_risks(method, epidemic, [day_number(world.start) + day for day in DAYS])
    return found.assign(day=found["day"] + 1000 * world.seed)


def main() -> None:
    rows = []
    for vehicles_carry in (True, False):
        found: dict[str, list[pd.DataFrame]] = {
            "kernel": [],
            "network": [],
            "hazard, no visits": [],
            "hazard": [],
        }
        for world in (drawn_world(seed, vehicles_carry) for seed in SEEDS):
            records = simulate(world)
            for name, own in found.items():
                given = replace(records, visits=records.visits[:0]) if "no visits" in name else records
                try:
                    own.append(weeks(name.partition(",")[0], given, world))
                except TocsinError as error:
                    print(f"Seed {world.seed}: {error}")
        for name, own in found.items():
            pooled, caught = risk_metrics(pd.concat(own)), [risk_metrics(each)["recall_top5"] for each in own]
            figures = [f"{pooled[metric]:.3f}" for metric in ("auc", "expected_over_observed", "recall_top5")]
            rows.append(
                [
                    "yes" if vehicles_carry else "no",
                    name,
                    *figures,
                    " ".join(f"{each:.2f}" for each in caught),
                ]
            )
    print_table(
        ["Vehicles carry", "Model", "AUC", "Expected ÷ observed", "Caught in top 5%", "By seed"], rows
    )


if __name__ == "__main__":
    main()
