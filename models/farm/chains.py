"""Contact chains: how many holdings each one can reach, or be reached from, by moves in order of time."""

import datetime as dt
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

# Sets of holdings are integers with a bit for each. This many bits are followed in one pass.
MOST_BITS = 2**15


def network_summary(moves: pd.DataFrame, end: dt.date, days: int) -> pd.DataFrame:
    """Take `source, destination, date`. Both ends of the window count, and moves on one day chain."""
    codes, holdings = pd.factorize(pd.concat([moves["source"], moves["destination"]], ignore_index=True))
    sources, destinations = codes.reshape(2, -1)
    ages = (pd.Timestamp(end) - moves["date"].dt.normalize()).dt.days.to_numpy()
    kept, size = (ages >= 0) & (ages <= days) & (sources != destinations), len(holdings)
    sources, destinations, ages = sources[kept], destinations[kept], ages[kept]
    graph = coo_array((np.ones(len(sources), bool), (sources, destinations)), (size, size)).tocsr()
    parts = pd.Series(connected_components(graph, directed=False)[1])
    # Holdings that never meet can share a bit. Neighbours get near ones, so a pass finds most sets empty.
    nearby = parts[reverse_cuthill_mckee(graph)] if size else parts
    bits = nearby.groupby(nearby).cumcount().sort_index().to_numpy()
    return pd.DataFrame(
        {
            "holding": holdings,
            "in_degree": np.bincount(graph.indices, minlength=size),
            "out_degree": np.diff(graph.indptr),
            "ingoing_chain": chain_sizes(sources, destinations, -ages, bits),
            "outgoing_chain": chain_sizes(destinations, sources, ages, bits),
        }
    )


def chain_sizes(
    sources: np.ndarray, destinations: np.ndarray, times: np.ndarray, bits: np.ndarray
) -> np.ndarray:
    """How many holdings reach each one. Reversed moves in reversed time give how many it reaches."""
    days = []
    for _, moves in (
        pd.DataFrame({"time": times, "source": sources, "to": destinations}).drop_duplicates().groupby("time")
    ):
        onward = defaultdict(list)
        for source, to in moves.loc[moves["source"].isin(moves["to"]), ["source", "to"]].to_numpy().tolist():
            onward[source].append(to)
        days.append((moves["source"].tolist(), moves["to"].tolist(), dict(onward)))
    sizes, senders = np.zeros(len(bits), int), np.unique(sources)
    for first in range(0, bits.max(initial=-1) + 1, MOST_BITS):
        reached = [0] * len(bits)
        followed = senders[(bits[senders] >= first) & (bits[senders] < first + MOST_BITS)]
        for holding, bit in zip(followed.tolist(), (bits[followed] - first).tolist(), strict=True):
            reached[holding] = 1 << bit
        for day in days:
            spread(reached, *day)
        sizes += [origins.bit_count() for origins in reached]
        sizes[followed] -= 1
    return sizes


def spread(
    reached: list[int], sources: list[int], destinations: list[int], onward: dict[int, list[int]]
) -> None:
    """`onward` has the moves from holdings that also receive on this day, and so pass that on."""
    for source, to in zip(sources, destinations, strict=True):
        if reached[source]:
            reached[to] |= reached[source]
    waiting = list(onward)
    while waiting:
        source = waiting.pop()
        for to in onward[source]:
            if (joined := reached[to] | reached[source]) != reached[to]:
                reached[to] = joined
                if to in onward:
                    waiting.append(to)
