"""Which rows of a list of cases make up the epidemic."""

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.tables import header_key

DATES = ("date_suspected", "date_specimen", "date_confirmed")
LONGEST_WAIT = pd.Timedelta(days=21)
MOST_SHOWN = 5


def first_dates(cases: pd.DataFrame) -> pd.Series:
    return cases["date_suspected"].fillna(cases["date_specimen"]).fillna(cases["date_confirmed"])


def is_settled(cases: pd.DataFrame) -> pd.Series:
    return cases["date_confirmed"].notna() | cases["is_cleared"]


def of_disease(cases: pd.DataFrame, disease: str | None) -> pd.DataFrame:
    """A case that names no disease is taken to be of the one wanted."""
    keys = cases["disease"].map(header_key)
    if disease:
        return cases[keys.isin(["", header_key(disease)])]
    named = sorted(cases["disease"][(keys != "") & ~keys.duplicated()])
    if len(named) > 1:
        raise TocsinError(
            f"The cases are of several diseases: {', '.join(named[:MOST_SHOWN])}. "
            "Choose one with --disease, or in a home with farms.disease."
        )
    return cases


def standing(cases: pd.DataFrame) -> pd.DataFrame:
    """Leave out cleared cases. A suspicion whose result came in a row of its own gives that row its dates."""
    cases = cases.reset_index(drop=True)
    results, suspicions = cases[is_settled(cases)], cases[~is_settled(cases)]
    pairs = pd.merge(
        suspicions[["farm_id", *DATES]].assign(asked=first_dates(suspicions), row=suspicions.index),
        results[["farm_id", "is_cleared"]].assign(
            answered=results[list(DATES)].max(axis=1), result=results.index
        ),
    )
    pairs = pairs[(pairs["answered"] - pairs["asked"]).between(pd.Timedelta(0), LONGEST_WAIT)]
    answers = pairs.sort_values(["answered", "is_cleared"]).drop_duplicates("row")
    earliest = {
        name: pd.concat([cases[name], answers.set_index("result")[name]]).groupby(level=0).min()
        for name in ("date_suspected", "date_specimen")
    }
    return cases.assign(**earliest)[~cases["is_cleared"] & ~cases.index.isin(answers["row"])]
