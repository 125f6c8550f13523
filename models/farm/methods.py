"""The list of farm models, and their comparison forward in time."""

import pkgutil
from typing import Protocol, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from models.errors import TocsinError
from models.farm.situation import HORIZON, Epidemic, Situation

BASELINE, DEFAULT, METRIC = "prior", "hazard", "log_loss"
METHODS = {
    "prior": "models.farm.hazard:Prior",
    "hazard": "models.farm.hazard:Hazard",
    "kernel": "models.farm.kernel:Kernel",
    "network": "models.farm.network:Network",
}
HELD_OUT_WEEKS = 3
TOP_SHARE = 0.05


class FarmModel(Protocol):
    @classmethod
    def fit(cls, epidemic: Epidemic, today: int) -> Self: ...

    def risks(self, situation: Situation) -> np.ndarray:
        """Return each farm's chance of being confirmed in the next seven days."""

    def model_dump_json(self) -> str: ...

    @classmethod
    def model_validate_json(cls, text: str | bytes, /) -> Self: ...


def model_class(method: str) -> type[FarmModel]:
    if method not in METHODS:
        raise TocsinError(f"There is no farm model '{method}'. Choose from: {', '.join(METHODS)}.")
    return pkgutil.resolve_name(METHODS[method])


def held_out_days(epidemic: Epidemic, today: int) -> list[int]:
    """The starts of the latest whole weeks that had a case, and another before them."""
    confirmed = epidemic.country.confirmed_by(today)["confirmed"]
    starts = today - HORIZON * ((today - confirmed) // HORIZON + 1)
    return sorted(int(day) for day in starts[starts >= confirmed.min()].unique())[-HELD_OUT_WEEKS:]


def forward_risks(method: str, epidemic: Epidemic, days: list[int]) -> pd.DataFrame:
    """Return `day, risk, is_case` for each farm at risk, from a model fitted on each day."""
    weeks = [pd.DataFrame({"day": np.zeros(0, int), "risk": np.zeros(0), "is_case": np.zeros(0, bool)})]
    for day in days:
        situation = epidemic.situation(day)
        risks = model_class(method).fit(epidemic, day).risks(situation)
        outcomes = epidemic.confirmed_after(day, HORIZON, situation.farms)
        weeks.append(pd.DataFrame({"day": day, "risk": risks, "is_case": outcomes}))
    return pd.concat(weeks, ignore_index=True)


def risk_metrics(found: pd.DataFrame) -> dict[str, float]:
    """`auc` and `recall_top5` rank each week's farms among themselves. Empty if there was no case."""
    if not found["is_case"].any():
        return {}
    pairs = caught = 0.0
    for _, week in found.groupby("day"):
        ranks, is_case = rankdata(week["risk"]), week["is_case"].to_numpy()
        cases = is_case.sum()
        pairs += (ranks[is_case].sum() - cases * (cases + 1) / 2) / max(len(week) - cases, 1)
        caught += np.sum(ranks[is_case] > len(week) * (1 - TOP_SHARE))
    risk, cases = found["risk"].clip(1e-9, 1 - 1e-9), found["is_case"].sum()
    return {
        METRIC: float(-np.log(risk.where(found["is_case"], 1 - risk)).mean()),
        "auc": float(pairs / cases),
        "recall_top5": float(caught / cases),
        "expected_over_observed": float(found["risk"].sum() / cases),
    }


def cut_off_table(found: pd.DataFrame) -> pd.DataFrame:
    """The paper's measures at its 101 cut-offs. `posterior` is the prevalence after a positive."""
    cut_offs, is_case = np.linspace(0, 1, 101).round(2), found["is_case"]
    true, false = (
        pd.Series(len(risks) - np.searchsorted(np.sort(risks), cut_offs))
        for risks in (found["risk"][is_case], found["risk"][~is_case])
    )
    recall, ratio = true / is_case.sum(), (true / is_case.sum()) / (false / (~is_case).sum())
    odds = is_case.sum() / max((~is_case).sum(), 1) * ratio
    return pd.DataFrame(
        {
            "cut_off": cut_offs,
            "precision": true / (true + false),
            "recall": recall,
            "f1": 2 * true / (true + false + is_case.sum()),
            "likelihood_ratio": ratio,
            "posterior": 1 - 1 / (1 + odds),
        }
    )
