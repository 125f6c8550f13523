"""Traced contacts as an officer reads them, with the paper's dangerous contacts and attack rates."""

import datetime as dt

import numpy as np
import pandas as pd

from models.errors import TocsinError
from models.farm.country import Country, as_times, day_number
from models.farm.links import ANIMALS, FORWARD, case_periods, links

ALL = "all"


def named(country: Country, found: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "farm_id": country.sites[found["farm"]],
            "direction": found["direction"].to_numpy(),
            "contact_id": country.sites[found["other"]],
            "contact_is_farm": country.is_farm[found["other"]],
            "vehicle_id": found["vehicle"].to_numpy(),
            "purpose": found["purpose"].to_numpy(),
            "farm_time": as_times(found["time"]),
            "contact_time": as_times(found["other_time"]),
            "hours_between": (24 * (found["other_time"] - found["time"]).abs()).round(1).to_numpy(),
            "stops_between": found["stops"].to_numpy(int),
        }
    ).astype(dict.fromkeys(["direction", "vehicle_id", "purpose"], "str"))


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(
        ["farm_id", "direction", "contact_time", "contact_id", "vehicle_id"], ignore_index=True
    )


def farm_contacts(country: Country, farm_id: str, end: dt.date, days: int) -> pd.DataFrame:
    """Every contact of one site from `days` before `end` through that day."""
    if farm_id not in country.sites:
        raise TocsinError(f"No record names '{farm_id}'.")
    first, until = day_number(end) - days, day_number(end) + 1
    period = pd.DataFrame({"farm": [country.sites.get_loc(farm_id)], "start": first, "end": until})
    return in_order(named(country, links(country, period, days + 1, until).query("other_time >= @first")))


def case_links(country: Country, cases: pd.DataFrame, day: int, window: int) -> pd.DataFrame:
    """The links of each case's window, with `is_dangerous` by the paper's three conditions.

    Those are: the source was visited in the window before its outbreak, so was the receiver, and the two
    visits are no further apart than the window. The first and the last hold for every link.
    """
    found = links(country, case_periods(cases, window), window, day + 1)
    confirmed = case_periods(country.confirmed_by(day), window)[["farm", "start", "end"]]
    pairs = found[["other", "other_time"]].reset_index().merge(confirmed, left_on="other", right_on="farm")
    is_met = found.index.isin(pairs.query("start <= other_time < end")["index"])
    return found.assign(is_dangerous=is_met & found["case"].isin(confirmed.index))


def case_contacts(country: Country, as_of: dt.date, window: int) -> pd.DataFrame:
    """For the farms confirmed, or else suspected, in the last two windows. Also has `outbreak_date`.

    Vehicles keep calling until a farm is closed, so contacts run on through its confirmation, or `as_of`.
    """
    day, cases = day_number(as_of), country.cases
    known_from = cases["confirmed"].fillna(cases["outbreak"])
    recent = cases[known_from.between(day - 2 * window, day)]
    periods = case_periods(recent, window).assign(end=recent["confirmed"].fillna(day) + 1)
    found = links(country, periods, window, day + 1)
    contact = ["case", "direction", "vehicle", "other", "other_time"]
    dangerous = case_links(country, recent, day, window).query("is_dangerous")
    is_dangerous = pd.MultiIndex.from_frame(found[contact]).isin(pd.MultiIndex.from_frame(dangerous[contact]))
    own = cases.loc[found["case"]]
    return in_order(
        named(country, found).assign(
            outbreak_date=as_times(own["outbreak"]),
            is_confirmed=own["confirmed"].notna().to_numpy(),
            is_dangerous=is_dangerous,
        )
    )


def attack_rates(country: Country, as_of: dt.date, window: int) -> pd.DataFrame:
    """The paper's Table 1, by purpose and for `all`: vehicles' onward visits to farms from confirmed ones.

    A vehicle's attack rate is the share of those farms at which it made a dangerous contact. The quartiles
    are over the vehicles that made any, and `attack_rate` pools all vehicles.
    """
    day = day_number(as_of)
    found = case_links(country, country.confirmed_by(day), day, window)
    found = found[
        (found["direction"] == FORWARD) & (found["purpose"] != ANIMALS) & country.is_farm[found["other"]]
    ]
    visits = found.groupby(["purpose", "vehicle", "other", "other_time"])["is_dangerous"].any().reset_index()
    rows = []
    for purpose, own in [*visits.groupby("purpose"), *([(ALL, visits)] if len(visits) else [])]:
        farms = own.groupby(["vehicle", "other"])["is_dangerous"].any()
        rates = farms.groupby("vehicle").mean()
        quartiles = rates[rates > 0].quantile([0.25, 0.5, 0.75])
        rows.append(
            (
                purpose,
                len(rates),
                len(own),
                np.sum(rates > 0),
                own["is_dangerous"].sum(),
                farms.mean(),
                *quartiles,
            )
        )
    counts = ["vehicles", "visits", "dangerous_vehicles", "dangerous_visits"]
    rates_named = ["attack_rate", "attack_rate_25", "attack_rate_50", "attack_rate_75"]
    types = {"purpose": "str"} | dict.fromkeys(counts, "int64") | dict.fromkeys(rates_named, "float64")
    return pd.DataFrame(rows, columns=list(types)).astype(types)
