"""Who was in contact with a farm: the same vehicle, or moved animals, before it or after it."""

import numpy as np
import pandas as pd

from models.farm.country import Country

FORWARD, BACKWARD = "forward", "backward"
ANIMALS = "animal move"
TICKS_A_DAY = 86_400_000


def links(country: Country, periods: pd.DataFrame, window: int, until: float = np.inf) -> pd.DataFrame:
    """Take `farm, start, end`, and trace what touched each farm from `start` to before `end`.

    Returns `case` (the period's label), `farm`, `other`, `direction`, `vehicle`, `purpose`, `time` at the
    farm, `other_time`, and the `stops` between. Forward links lead to the other site. The two times are
    those of leaving the earlier site and of reaching the later.
    """
    periods = periods[["farm", "start", "end"]].rename_axis("case").reset_index()
    found = [
        *(vehicle_links(country, periods, window, step) for step in (1, -1)),
        move_links(country, periods),
    ]
    joined = pd.concat(found, ignore_index=True)
    return joined[(joined["other_time"] < until) & (joined["time"] < until)].reset_index(drop=True)


def vehicle_links(country: Country, periods: pd.DataFrame, window: int, step: int) -> pd.DataFrame:
    """Each visit elsewhere is tied to the vehicle's nearest one at the farm, so a busy mill stays linear.

    Visits at one time, as in a file of dates alone, are all forward, with no stops between.
    """
    visits, is_forward = country.visits, step > 0
    sites, came, left = (visits[name].to_numpy() for name in ("site", "time", "left"))
    rows = np.flatnonzero(np.isin(sites, periods["farm"]))
    times, other_times = (left, came) if is_forward else (came, left)
    own = pd.DataFrame({"row": rows, "farm": sites[rows], "time": times[rows]}).merge(periods, on="farm")
    own = own[(own["time"] >= own["start"]) & (own["time"] < own["end"])]
    own = own.sort_values(["case", "row"], ascending=[True, is_forward])
    start, reach = own["row"].to_numpy(), window * TICKS_A_DAY
    following = own.groupby("case")["row"].shift(-1, fill_value=-1).to_numpy()
    arrivals, departures = on_one_axis(visits, window)
    if is_forward:
        first = np.searchsorted(arrivals, departures[start])
        limit = departures[start] + reach + 1
        end = np.searchsorted(arrivals, np.where(following < 0, limit, arrivals[following].clip(max=limit)))
    else:
        limit = arrivals[start] - reach
        first = np.searchsorted(departures, np.where(following < 0, limit, departures[following].clip(limit)))
        end = np.searchsorted(departures, arrivals[start])
    sizes = (end - first).clip(0)
    here = own.iloc[np.repeat(np.arange(len(own)), sizes)]
    there = np.arange(sizes.sum()) + np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
    earlier, later = (here["row"].to_numpy(), there)[::step]
    between = np.searchsorted(arrivals, arrivals[later]) - np.searchsorted(
        arrivals, departures[earlier], "right"
    )
    found = here[["case", "farm", "time"]].assign(
        other=sites[there],
        direction=FORWARD if is_forward else BACKWARD,
        vehicle=visits["vehicle"].array.take(there).astype(object),
        purpose=visits["purpose"].array.take(there).astype(object),
        other_time=other_times[there],
        stops=between.clip(0),
    )
    return found[found["other"] != found["farm"]]


def on_one_axis(visits: pd.DataFrame, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Return arrivals and departures in ticks, with each vehicle's far from the next one's."""
    came, left = (
        (visits[name].to_numpy() * TICKS_A_DAY).round().astype(np.int64) for name in ("time", "left")
    )
    span = (np.ptp(came) if len(came) else 0) + (2 * window + 2) * TICKS_A_DAY
    offsets = visits["vehicle"].cat.codes.to_numpy(np.int64) * span
    return offsets + came, offsets + left


def move_links(country: Country, periods: pd.DataFrame) -> pd.DataFrame:
    ways = {
        FORWARD: {"source": "farm", "receiver": "other"},
        BACKWARD: {"receiver": "farm", "source": "other"},
    }
    both = pd.concat(country.moves.rename(columns=names).assign(direction=way) for way, names in ways.items())
    found = both.merge(periods, on="farm").query("start <= time < end").drop(columns=["start", "end"])
    return found.assign(vehicle="", purpose=ANIMALS, other_time=found["time"], stops=0)


def case_periods(cases: pd.DataFrame, window: int) -> pd.DataFrame:
    """The window before each outbreak day, with that day itself."""
    return cases.assign(start=cases["outbreak"] - window, end=cases["outbreak"] + 1)
