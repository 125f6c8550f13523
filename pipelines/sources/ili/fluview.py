"""The CDC's ILINet: downloads from FluView, and snapshots from Delphi's Epidata V5."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import pandas as pd
from pydantic import Field, SecretStr, field_validator

from models.known import FACT_KEY
from pipelines.sources.base import RawFile, Section, Window
from pipelines.sources.dated import Dated
from pipelines.sources.fetching import fetch_each
from pipelines.sources.http import Client
from pipelines.sources.ili.us_places import fluview_name
from pipelines.sources.ili.weeks import by_week_number
from pipelines.sources.tables import Table

_SIGNALS = {"wili": "% WEIGHTED ILI", "ili": "%UNWEIGHTED ILI"}
_SNAPSHOTS_A_MINUTE = 3
_SETTLED_AFTER = pd.Timedelta(weeks=5)


class Options(Section):
    url: str = "https://delphi.cmu.edu/epidata/v5/snapshot/"
    levels: tuple[Literal["nation", "hhs", "census_division", "state"], ...] = Field(
        ("nation",), min_length=1
    )
    pause_seconds: float = Field(default=60, ge=0, le=600)
    key: SecretStr | None = None

    @field_validator("key")
    @classmethod
    def fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not re.fullmatch("[!-~]+", key.get_secret_value()):
            raise ValueError("a key is ASCII text without spaces")
        return key


def fetch(client: Client, options: Options, window: Window) -> Iterator[RawFile]:
    """A snapshot holds the whole history; the service has no filter for dates."""
    wanted = [f"{signal}-{level}" for level in options.levels for signal in _SIGNALS]
    wanted = [name for name in wanted if name != "wili-state"]
    secrets = {"token": options.key} if options.key else {}

    def snapshot(name: str) -> RawFile:
        if not secrets and wanted.index(name) and wanted.index(name) % _SNAPSHOTS_A_MINUTE == 0:
            time.sleep(options.pause_seconds)
        signal, level = name.split("-")
        query = {"source": "fluview_ilinet", "signal": signal, "geo_type": level}
        return RawFile(f"fluview-{name}.csv", client.fetch(options.url, query, secret_headers=secrets))

    return fetch_each(wanted, snapshot)


def is_download(table: Table) -> bool:
    return bool(table.find(*_SIGNALS.values()) and table.find("YEAR") and table.find("WEEK"))


def parse_download(table: Table) -> pd.DataFrame:
    # The download writes X where a column does not apply, as that of the region does not to the nation.
    places = table.names(table.require("REGION")).replace("X", "National")
    if level := table.find("REGION TYPE"):
        places = places.mask(table.cells[level].str.lower() == "national", "National")
    variables = {column: signal for signal, name in _SIGNALS.items() if (column := table.find(name))}
    return by_week_number(table, "YEAR", "WEEK", "cdc", places).facts(variables, days=7)


def is_snapshot(table: Table) -> bool:
    return all(table.find(name) for name in ("signal", "geo_type", "geo_value", "reference_time"))


def parse_snapshot(table: Table) -> pd.DataFrame:
    # The other age groups, and Delphi's sum of New York's two parts, would count visits twice.
    for name, wanted in (("age_group", "all"), ("fill_method", "source")):
        if (column := table.find(name)) and (kept := table.cells[column].isin([wanted, ""])).any():
            table = table.where(kept)
    dated = Dated.of(table)
    names = map(fluview_name, table.cells[table.require("geo_type")], dated.places, strict=True)
    dated = replace(dated, places=pd.Series(list(names), dated.places.index))
    facts = dated.facts({table.require("value"): table.names(table.require("signal"))}, days=7)
    return _without_reissue_dates(facts)


def _without_reissue_dates(facts: pd.DataFrame) -> pd.DataFrame:
    """`report_time` is when Delphi took a value in, which for an old week may be decades after it came out.

    Left undated, such a week is given the usual delay in a first load, and its arrival in a later one.
    A file with several versions of a week is a record of releases, and keeps them all.
    """
    if facts.drop_duplicates([*FACT_KEY, "released"]).dropna(subset="date").duplicated(FACT_KEY).any():
        return facts
    return facts.assign(released=facts["released"].mask(facts["released"] > facts["date"] + _SETTLED_AFTER))
