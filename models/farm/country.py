"""A country's farms and records, arranged for tracing: farms go by position, and times are in days."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from models.errors import TocsinError
from models.geography.sphere import on_sphere

EPOCH = pd.Timestamp(0)
DAY = pd.Timedelta(days=1)
NOT_ATTRIBUTES = ["farm_id", "lat", "lon", "x", "y", "is_farm"]
# A tracker reports again and again while its vehicle stands in one yard.
SAME_STAY_DAYS = 0.25
DENSITY_KM = 3


def as_days(times: pd.Series) -> np.ndarray:
    return ((pd.to_datetime(times) - EPOCH) / DAY).to_numpy(float)


def as_times(days: np.ndarray | pd.Series) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.round(np.asarray(days, float) * 86_400).astype("datetime64[s]")).as_unit("us")


def day_number(date: dt.date) -> int:
    return (pd.Timestamp(date) - EPOCH).days


def no_rows(*columns: str) -> Callable[[], pd.DataFrame]:
    return lambda: pd.DataFrame(columns=list(columns))


@dataclass(frozen=True)
class Records:
    """As the sources give them, with ids as text and times in the farms' own zone.

    `farms` has `lat, lon` or `x, y` in metres, may have `is_farm` (false for a mill or an abattoir), and any
    other column is an attribute. `cases` may have `date_specimen` and `date_suspected`.
    """

    farms: pd.DataFrame = field(default_factory=no_rows("farm_id"))
    cases: pd.DataFrame = field(default_factory=no_rows("farm_id", "date_confirmed"))
    visits: pd.DataFrame = field(default_factory=no_rows("vehicle_id", "facility_id", "time", "purpose"))
    moves: pd.DataFrame = field(default_factory=no_rows("source", "destination", "date"))
    stocking: pd.DataFrame = field(default_factory=no_rows("farm_id", "start", "end"))
    culls: pd.DataFrame = field(default_factory=no_rows("farm_id", "date"))


@dataclass(frozen=True, eq=False)
class Country:
    """`sites` lists the register's facilities, then those that only the other records name."""

    records: Records
    sites: pd.Index

    @classmethod
    def of(cls, records: Records) -> Self:
        if records.farms["farm_id"].duplicated().any():
            raise TocsinError("A farm is listed twice.")
        named = [records.cases["farm_id"], records.visits["facility_id"], records.moves["source"]]
        ids = [np.asarray(column.unique(), object) for column in (*named, records.moves["destination"])]
        listed = pd.Index(records.farms["farm_id"], dtype="str").sort_values()
        return cls(records, listed.append(pd.Index(np.concatenate(ids), dtype="str").difference(listed)))

    def positions(self, ids: pd.Series) -> np.ndarray:
        codes, distinct = pd.factorize(ids)
        return self.sites.get_indexer(pd.Index(distinct, dtype="str"))[codes]

    @cached_property
    def register(self) -> pd.DataFrame:
        """A row for each site, in order."""
        listed = self.records.farms.astype({"farm_id": "str"}).set_index("farm_id")
        listed["is_farm"] = listed.get("is_farm", True)
        return listed.reindex(self.sites).assign(is_farm=lambda rows: rows["is_farm"].eq(True))

    @cached_property
    def is_farm(self) -> np.ndarray:
        return self.register["is_farm"].to_numpy(bool)

    @cached_property
    def attributes(self) -> pd.DataFrame:
        return self.register.drop(columns=NOT_ATTRIBUTES, errors="ignore").dropna(axis=1, how="all")

    @cached_property
    def points(self) -> np.ndarray:
        """In km, with NaN where a site has no coordinates."""
        given = self.register.reindex(columns=["lon", "lat", "x", "y"]).astype(float)
        if given["lat"].count() >= given["x"].count():
            return on_sphere(given["lon"], given["lat"])
        return given[["x", "y"]].to_numpy() / 1000

    @cached_property
    def is_placed(self) -> np.ndarray:
        return np.isfinite(self.points).all(axis=1)

    @cached_property
    def density(self) -> np.ndarray:
        """The other farms within `DENSITY_KM`."""
        counts, chosen = np.zeros(len(self.sites)), self.is_placed & self.is_farm
        if chosen.any():
            points = self.points[chosen]
            counts[chosen] = KDTree(points).query_ball_point(points, DENSITY_KM, return_length=True) - 1
        return counts

    @cached_property
    def cases(self) -> pd.DataFrame:
        """`farm, confirmed, outbreak, suspected`, oldest first. `confirmed` is NaN for a mere suspicion.

        The outbreak day is the specimen's, else the suspicion's, else the confirmation's. `suspected` is the
        earlier of the first two.
        """
        given = self.records.cases.reindex(columns=["date_specimen", "date_suspected", "date_confirmed"])
        specimen, suspected, confirmed = (pd.Series(np.floor(as_days(given[name]))) for name in given)
        outbreak = np.fmin(specimen.fillna(suspected), confirmed)
        farms = self.positions(self.records.cases["farm_id"])
        days = {"confirmed": confirmed, "outbreak": outbreak, "suspected": np.fmin(specimen, suspected)}
        cases = pd.DataFrame({"farm": farms} | days).dropna(subset="outbreak")
        cases = cases.sort_values(["confirmed", "farm", "outbreak", "suspected"])
        # A farm is often entered again for each shed or test.
        is_again = cases.groupby("farm")["confirmed"].diff() < 21
        return cases[~is_again].drop_duplicates(["farm", "confirmed", "outbreak"]).reset_index(drop=True)

    @cached_property
    def visits(self) -> pd.DataFrame:
        """`vehicle, site, time, left, purpose`: each stay's first and last ping, by vehicle and time."""
        given = self.records.visits
        vehicles, sites, times = (
            pd.Categorical(given["vehicle_id"]),
            self.positions(given["facility_id"]),
            as_days(given["time"]),
        )
        vehicles = vehicles.reorder_categories(vehicles.categories.sort_values())
        order = np.lexsort([sites, times, vehicles.codes])
        codes, sites, times = vehicles.codes[order], sites[order], times[order]
        is_first = np.ones(len(order), bool)
        is_first[1:] = (np.diff(codes) != 0) | (np.diff(sites) != 0) | (np.diff(times) > SAME_STAY_DAYS)
        # A vehicle that stands for days has still been there on each of them.
        is_first[1:] |= np.diff(np.floor(times)) != 0
        # Sites that share a time have no order, so no stay may run into them or out of them.
        is_new_time = np.ones(len(order), bool)
        is_new_time[1:] = (np.diff(codes) != 0) | (np.diff(times) != 0)
        moment = np.cumsum(is_new_time)
        is_tied = np.isin(moment, moment[is_first & ~is_new_time])
        is_first[1:] |= is_new_time[1:] & (is_tied[1:] | is_tied[:-1])
        kept, left = order[is_first], times[np.roll(is_first, -1)]
        purposes = pd.Categorical(given["purpose"]).take(kept)
        if "" not in purposes.categories:
            purposes = purposes.add_categories("")
        columns = {"vehicle": vehicles.take(kept), "site": sites[is_first], "time": times[is_first]}
        return pd.DataFrame(columns | {"left": left, "purpose": purposes.fillna("")})

    @cached_property
    def moves(self) -> pd.DataFrame:
        """`source, receiver, time`."""
        given = self.records.moves
        ends = {"source": self.positions(given["source"]), "receiver": self.positions(given["destination"])}
        moves = pd.DataFrame(ends | {"time": np.floor(as_days(given["date"]))})
        return moves[moves["source"] != moves["receiver"]].drop_duplicates().sort_values(list(moves))

    @cached_property
    def stocking(self) -> pd.DataFrame:
        given = self.records.stocking
        periods = {"start": as_days(given["start"]), "end": as_days(given["end"])}
        return pd.DataFrame({"farm": self.positions(given["farm_id"])} | periods).query("farm >= 0")

    @cached_property
    def culls(self) -> pd.DataFrame:
        given = self.records.culls
        return pd.DataFrame({"farm": self.positions(given["farm_id"]), "day": as_days(given["date"])}).query(
            "farm >= 0"
        )

    def confirmed_by(self, day: int) -> pd.DataFrame:
        return self.cases[self.cases["confirmed"] <= day]

    def statuses(self, day: int, restock_days: int) -> np.ndarray:
        """Return `stocked`, `empty`, `culled` or `confirmed` for each site at the end of the day.

        A farm with no stocking records is taken to have stock, and to have it again after `restock_days`.
        Animals that arrived within that time restock a farm that had been emptied or culled before.
        """

        def latest(farms: pd.Series, days: pd.Series) -> np.ndarray:
            found = np.full(len(self.sites), -np.inf)
            np.maximum.at(found, farms[days <= day], days[days <= day])
            return found

        periods = self.stocking
        stocked = latest(periods["farm"], periods["start"])
        is_recorded = np.isfinite(stocked)
        has_stock = np.zeros(len(self.sites), bool)
        has_stock[periods["farm"][(periods["start"] <= day) & ~(periods["end"] < day)]] = True
        since = np.where(is_recorded, stocked, day - restock_days)
        confirmed = latest(self.cases["farm"], self.cases["confirmed"])
        culled = latest(self.culls["farm"], self.culls["day"])
        received = latest(self.moves["receiver"], self.moves["time"])
        has_received = received >= day - restock_days
        has_stock |= has_received & (received >= latest(periods["farm"], periods["end"]))
        is_restocked = has_received & (received > culled) & (culled >= confirmed)
        return np.select(
            [
                (confirmed >= since) & ~is_restocked,
                (culled >= since) & ~is_restocked,
                is_recorded & ~has_stock,
            ],
            ["confirmed", "culled", "empty"],
            "stocked",
        )
