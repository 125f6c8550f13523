"""The target data of the CDC's FluSight hub: hospital admissions, and the share of emergency visits."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from pipelines.sources.base import RawFile, Section, Window
from pipelines.sources.dated import Dated
from pipelines.sources.fetching import fetch_each
from pipelines.sources.http import Client
from pipelines.sources.tables import Table

ADMISSIONS, ED_VISITS = "admissions", "ed_visits_share"
_TARGETS = {"wk inc flu hosp": ADMISSIONS, "wk inc flu prop ed visits": ED_VISITS}
_RELEASES = "time-series"
_CURRENT = ["target-hospital-admissions", "target-ed-visits-prop"]
_FETCHED = re.compile(r"_fetched-(\d{8})\.csv")
_LAST_AS_OF_BY_WEEK = pd.Timestamp("2025-07-05")


class Options(Section):
    url: str = "https://raw.githubusercontent.com/cdcepi/FluSight-forecast-hub/main/target-data"


def fetch(client: Client, options: Options, window: Window) -> Iterator[RawFile]:
    """The earlier releases are large, and are needed once: each later one arrives as the current files."""

    def download(stem: str) -> RawFile:
        body = client.fetch(f"{options.url.rstrip('/')}/{stem}.csv")
        # Undated, a first load would be taken to have come out week by week, ahead of the real releases.
        return RawFile(f"{stem}_fetched-{window.today:%Y%m%d}.csv", body)

    return fetch_each(_CURRENT if window.since else [_RELEASES, *_CURRENT], download)


def is_time_series(table: Table) -> bool:
    target = table.find("target")
    return bool(target and table.find("observation") and table.cells[target].str.lower().isin(_TARGETS).any())


def parse_time_series(table: Table) -> pd.DataFrame:
    variables = table.names(table.require("target")).str.lower().replace(_TARGETS)
    facts = _by_fips(table).facts({table.require("observation"): variables}, days=7)
    # At first `as_of` was the release's newest week, which was published in the course of the next one.
    released = facts["released"]
    return facts.assign(
        released=released.mask(released <= _LAST_AS_OF_BY_WEEK, released + pd.Timedelta(weeks=1))
    )


def current_variable(table: Table) -> str | None:
    """Return what the table holds, if it is one of the hub's current files."""
    if not all(table.find(name) for name in ("date", "location", "location_name", "value")):
        return None
    if _fips(table).str.fullmatch(r"\d\d|US").mean() <= 0.5:
        return None
    if table.find("weekly_rate"):
        return ADMISSIONS
    # No header marks the file of emergency visits, but its values are shares.
    return ED_VISITS if table.numbers(table.require("value")).quantile(0.9) < 1 else None


def parse_current(table: Table, variable: str) -> pd.DataFrame:
    facts = _by_fips(table).facts({table.require("value"): variable}, days=7)
    if fetched := _FETCHED.search(table.name):
        facts["released"] = facts["released"].fillna(pd.to_datetime(fetched[1], errors="coerce"))
    return facts


def _by_fips(table: Table) -> Dated:
    return replace(Dated.of(table), places=_fips(table))


def _fips(table: Table) -> pd.Series:
    """A spreadsheet drops the zero of 01."""
    codes = table.names(table.require("location")).str.upper().str.removesuffix(".0")
    return codes.mask(codes.str.fullmatch(r"\d"), "0" + codes)
