"""Matches the places of a series with those of a list, and of its covariates."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from babel import Locale

from models.errors import TocsinError
from models.known import EVERYWHERE
from pipelines.sources.disk import read_file
from pipelines.sources.tables import header_key, read_table

OTHER_NAMES = ("location_name", "name", "abbreviation")
NATION = "national"
"""What FluView calls the place that the hub calls US."""


@dataclass(frozen=True)
class Locations:
    """A user's list of places: their codes, and the code for each way to write one."""

    codes: list[str]
    spellings: dict[str, str]

    @classmethod
    def read(cls, path: Path) -> Locations:
        table = read_table(read_file(path), known=["location"])
        codes = table.names(table.require("location"))
        codes = codes[codes != ""]
        if codes.empty:
            raise TocsinError(f"{path.name} lists no place.")
        names = [table.names(column)[codes.index] for name in OTHER_NAMES if (column := table.find(name))]
        spellings = {NATION: "US"} if "US" in set(codes) else {}
        for written in [*names, codes]:
            spellings |= dict(zip(written.map(_spelling), codes, strict=True))
        return cls(list(codes.unique()), spellings)

    def recode(self, facts: pd.DataFrame) -> pd.DataFrame:
        """A place that is not on the list keeps its name."""
        if facts.empty:
            return facts
        codes = {
            place: place if place in self.codes else self.spellings.get(_spelling(place), place)
            for place in facts["location"].unique()
        }
        return facts.assign(location=facts["location"].map(codes))


def _spelling(place: str) -> str:
    """A spreadsheet turns the code 01 into 1."""
    return str(int(place)) if place.isdecimal() else header_key(place)


def spread_national(covariates: pd.DataFrame, places: Iterable[str]) -> pd.DataFrame:
    """A variable given only for one country, which is no place of the series, applies to all its places."""
    if covariates.empty:
        return covariates
    countries = {code for code in map(str, Locale("en").territories) if code.isalpha()} - set(places)
    is_alone = covariates.groupby("variable")["location"].transform("nunique") == 1
    is_national = is_alone & covariates["location"].isin(countries)
    return covariates.assign(location=covariates["location"].mask(is_national, EVERYWHERE))
