"""Who was in contact with a farm: the same vehicle, or moved animals, before it or after it."""

import numpy as np
import pandas as pd

from models.farm.country import Country

FORWARD, BACKWARD = "forward", "backward"
ANIMALS = "animal move"


def links(country: Country, periods: pd.DataFrame, window: int, until: float = np.inf) -> pd.DataFrame:
    """Take `farm, start, end`, and trace what touched each farm from `start` to before `end`.

    Returns `case` (the period's label), `farm`, `other`, `direction`, `vehicle`, `purpose`, `time` at the
    farm, `other_time`, and the `stops` between. Forward links lead to the other site.
    """
    periods = periods[["farm", "start", "end"]].rename_axis("case").reset_index()
    found = [
        *(vehicle_links(country, periods, window, step) for step in (1, -1)),
        move_links(country, periods),
    ]
    joined = pd.concat(found, ignore_index=True)
    return joined[(joined["other_time"] < until) & (joined["time"] < until)].reset_index(drop=True)


def vehicle_links(country: Country, periods: pd.DataFrame, window: int, step: int) -> pd.DataFrame:
    """Each visit elsewhere is tied to the vehicle's nearest one at the farm, so a busy mill stays linear."""
    visits = country.visits
    sites, times, vehicles = (
        visits["site"].to_numpy(),
        visits["time"].to_numpy(),
        visits["vehicle"].cat.codes.to_numpy(),
    )
    rows = np.flatnonzero(np.isin(sites, periods["farm"]))
    own = pd.DataFrame({"row": rows, "farm": sites[rows], "time": times[rows]}).merge(periods, on="farm")
    own = own[(own["time"] >= own["start"]) & (own["time"] < own["end"])]
    own = own.sort_values(["case", "row"], ascending=[True, step > 0])
    start = own["row"].to_numpy()
    # One axis on which each vehicle's visits lie far from the next one's.
    axis = vehicles * (np.ptp(times) + 2 * window + 2 if len(times) else 0) + times
    limit = np.searchsorted(axis, axis[start] + step * (window + 1e-6)) - (step < 0)
    following = own.groupby("case")["row"].shift(-1).fillna(step * np.inf).to_numpy()
    sizes = (np.minimum(step * limit, step * following) - step * start - 1).astype(int)
    stops = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    here = own.iloc[np.repeat(np.arange(len(own)), sizes)]
    there = here["row"].to_numpy() + step * (stops + 1)
    found = here[["case", "farm", "time"]].assign(
        other=sites[there],
        direction=FORWARD if step > 0 else BACKWARD,
        vehicle=visits["vehicle"].array.take(there).astype(object),
        purpose=visits["purpose"].array.take(there).astype(object),
        other_time=times[there],
        stops=stops,
    )
    return found[found["other"] != found["farm"]]


def move_links(country: Country, periods: pd.DataFrame) -> pd.DataFrame:
    ways = {
        FORWARD: {"source": "farm", "receiver": "other"},
        BACKWARD: {"receiver": "farm", "source": "other"},
    }
    both = pd.concat(country.moves.rename(columns=names).assign(direction=way) for way, names in ways.items())
    found = both.merge(periods, on="farm").query("start <= time < end").drop(columns=["start", "end"])
    return found.assign(vehicle="", purpose=ANIMALS, other_time=found["time"], stops=0)


def case_periods(cases: pd.DataFrame, window: int, days_after: float = 0) -> pd.DataFrame:
    """The window before each outbreak day, with that day itself."""
    return cases.assign(start=cases["outbreak"] - window, end=cases["outbreak"] + 1 + days_after)
