"""Several models' scores side by side, in the columns of the `forecast_scores` view."""

import numpy as np
import pandas as pd

from models.forecast import BASELINE
from models.forecast.metrics import SCORES, scored_rows


def on_shared_rows(forecasts: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Keep the dates and places that every model forecast."""
    keys = [table[["reference_date", "location"]].drop_duplicates() for table in forecasts.values()]
    counts = pd.concat(keys).value_counts()
    shared = counts[counts == len(keys)].index.to_frame(index=False)
    return {model: table.merge(shared) for model, table in forecasts.items()}


def scored_together(forecasts: dict[str, pd.DataFrame], truth: pd.DataFrame) -> pd.DataFrame:
    """A row for each model and shared forecast whose truth is known. The baseline must be among them."""
    # Seasons play no part here, and no week is above an endless threshold.
    scored = {model: scored_rows(table, truth, np.inf) for model, table in on_shared_rows(forecasts).items()}
    baseline = scored[BASELINE][["location", "horizon", "target_end_date"]].assign(
        baseline_wis=scored[BASELINE]["wis"]
    )
    parts = [rows.merge(baseline).assign(model=model) for model, rows in scored.items()]
    return pd.concat(parts, ignore_index=True)


def summarise(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Mean scores for each model and group. Skill is the share of the baseline's WIS that a model saves."""
    errors = rows.assign(rmse=(rows["median"] - rows["truth"]) ** 2)
    groups = errors.groupby([*by, "model"], sort=False)
    means = groups[[*SCORES, "baseline_wis"]].mean()
    summary = means.assign(
        skill=1 - means["wis"] / means["baseline_wis"].where(means["baseline_wis"] > 0),
        rmse=np.sqrt(groups["rmse"].mean()),
        forecasts=groups.size(),
    )
    return summary.reset_index().sort_values(by, kind="stable", ignore_index=True)
