"""The ways in which infection may have reached each farm, as amounts that a model gives weights to."""

import numpy as np
import pandas as pd

from models.farm.links import ANIMALS, FORWARD
from models.farm.situation import Situation

REACHES_KM = np.array([0.7, 2.0, 6.0, 20.0], np.float32)
AGE_EDGES = [4, 8, 15, 22]
AGES = len(AGE_EDGES) + 1
# Virus on a lorry is soon gone, but a shared round also means shared crews, catchers and suppliers.
ROUTES = ["same round", "days later", "shared vehicle", "came from", "animals in", "animals out"]


def nearness(situation: Situation) -> np.ndarray:
    """Return, by farm, reach and age, the recent cases weighted by a kernel of that reach."""
    ages = np.eye(AGES, dtype=np.float32)[np.digitize(situation.cases["age"], AGE_EDGES)]
    parts = []
    for km in situation.distances():
        spreads = (1 + np.square(km / reach) for reach in REACHES_KM)
        parts.append(np.stack([(1 / (spread * np.sqrt(spread))) @ ages for spread in spreads], axis=1))
    return np.concatenate(parts)


def link_amounts(links: pd.DataFrame, day: int) -> np.ndarray:
    """Return a row for each link, with a column for each of `ROUTES`."""
    gap, stops = (links["other_time"] - links["time"]).abs().to_numpy(), links["stops"].to_numpy()
    is_move, is_forward = (links["purpose"] == ANIMALS).to_numpy(), (links["direction"] == FORWARD).to_numpy()
    days_before = (links["outbreak"] - links["time"]).clip(lower=0).to_numpy()
    age = day + 1 - links["other_time"].to_numpy()
    # A flock sheds most in its last days, and an infection that old would have been seen by now.
    onward = is_forward * np.exp(-((days_before / 8) ** 2)) * np.exp(-(((age - 1) / 10) ** 2))
    inward = (
        ~is_forward
        * np.exp(-(((days_before - 7) / 6) ** 2))
        * np.exp(-(day - links["confirmed"].to_numpy()) / 5)
    )
    by_road = [
        onward * np.exp(-gap / 0.5) * 0.8**stops,
        onward * np.exp(-gap / 3) * 0.9**stops,
        onward * np.exp(-gap / 14),
    ]
    by_road.append(inward * np.exp(-gap / 1.5) * 0.85**stops)
    return np.column_stack([*(amount * ~is_move for amount in by_road), onward * is_move, inward * is_move])


def contact_amounts(situation: Situation, purposes: list[str]) -> np.ndarray:
    """Return the amounts by farm, purpose and route. The last purpose stands for all others."""
    links, shape = situation.links, (len(situation.farms), len(purposes) + 1)
    cells = links["row"].to_numpy() * shape[1] + purpose_positions(links, purposes)
    sums = [np.bincount(cells, amounts, np.prod(shape)) for amounts in link_amounts(links, situation.day).T]
    return np.column_stack(sums).reshape(*shape, len(ROUTES)).astype(np.float32)


def purpose_positions(links: pd.DataFrame, purposes: list[str]) -> np.ndarray:
    known = pd.Index(purposes, dtype=object).get_indexer(links["purpose"].cat.categories) % (
        len(purposes) + 1
    )
    return known[links["purpose"].cat.codes]
