"""Scores of quantile forecasts, and the paper's measures of their medians."""

import numpy as np
import pandas as pd

from models.forecast.options import Threshold
from models.forecast.seasons import thresholds

SHORTEST_SEASON = 4
"""The paper's season is "more than 3 consecutive weeks" above the threshold."""
SCORES = ["wis", "dispersion", "overprediction", "underprediction", "coverage_50", "coverage_95"]
MEASURES = ["wis", "coverage_50", "coverage_95", "rmse", "mae", "mape", "correlation", "peak_week_difference"]


def score(forecasts: pd.DataFrame, truth: pd.DataFrame, season_threshold: Threshold) -> dict[str, float]:
    """Each of MEASURES as `rmse`, `rmse_season`, `rmse_h1` and `rmse_season_h1`; NaN where undefined.

    `mape` is a fraction, over the weeks that are not zero. The paper's peak-week difference is
    `peak_week_difference_season`; without the suffix it is about the highest week of the whole period.
    """
    rows = scored_rows(forecasts, truth, season_threshold)
    parts = {"": rows} | {f"_h{h}": rows[rows["horizon"] == h] for h in sorted(set(forecasts["horizon"]))}
    scores: dict[str, float] = {}
    for suffix, part in parts.items():
        for scope, chosen, peaks in [
            ("", part, _peak_differences(part, ["horizon", "location"])),
            ("_season", part[part["season"].notna()], season_peaks(part)),
        ]:
            figures = _measures(chosen) | {"peak_week_difference": peaks.mean()}
            scores |= {f"{name}{scope}{suffix}": float(figures[name]) for name in MEASURES}
    return scores


def scored_rows(forecasts: pd.DataFrame, truth: pd.DataFrame, season_threshold: Threshold) -> pd.DataFrame:
    """A row for each forecast whose truth is known: its median, SCORES and season."""
    keys = ["location", "horizon", "target_end_date"]
    quantiles = forecasts.pivot(index=keys, columns="level", values="value")
    truth = mark_seasons(truth, season_threshold).rename(
        columns={"date": "target_end_date", "value": "truth"}
    )
    rows = quantiles.index.to_frame(index=False).astype(
        {"location": str, "target_end_date": "datetime64[us]"}
    )
    rows = rows.merge(truth, how="left")
    scores = interval_scores(quantiles, rows["truth"].to_numpy())
    return rows.assign(**scores).dropna(subset="truth")


def interval_scores(quantiles: pd.DataFrame, observed: np.ndarray) -> dict[str, np.ndarray]:
    """The median and SCORES of each row of `quantiles`, whose columns are levels. WIS sums its parts."""
    levels = quantiles.columns.to_numpy(float)

    def wis(outcome: np.ndarray) -> np.ndarray:
        miss = outcome[:, None] - quantiles.to_numpy(float)
        return 2 * np.maximum(levels * miss, (levels - 1) * miss).sum(axis=1) / max(len(levels), 1)

    outer, lower, median, upper, top = quantiles.reindex(columns=[0.025, 0.25, 0.5, 0.75, 0.975]).to_numpy().T
    whole, dispersion = wis(observed), wis(median)
    return {
        "median": median,
        "wis": whole,
        "dispersion": dispersion,
        "overprediction": (whole - dispersion) * (observed < median),
        "underprediction": (whole - dispersion) * (observed > median),
        "coverage_50": (lower <= observed) & (observed <= upper),
        "coverage_95": (outer <= observed) & (observed <= top),
    }


def mark_seasons(truth: pd.DataFrame, threshold: Threshold) -> pd.DataFrame:
    """Add `season` (its first date, or NaT) and `is_peak`. One missing week does not end a season."""
    truth = truth[["location", "date", "value"]].dropna()
    truth = truth.astype({"location": str, "date": "datetime64[us]", "value": float})
    truth = truth.sort_values(["location", "date"], ignore_index=True)
    limits = thresholds(truth.pivot(index="date", columns="location", values="value"), threshold)["value"]
    above = truth["value"] > truth["location"].map(limits).astype(float)
    follows = truth.groupby("location")["date"].diff() <= pd.Timedelta(weeks=2)
    runs = truth.groupby((~(follows & above & above.shift(fill_value=False))).cumsum())
    in_season = above & (runs["value"].transform("size") >= SHORTEST_SEASON)
    return truth.assign(
        season=runs["date"].transform("min").where(in_season),
        is_peak=in_season & (truth["value"] == runs["value"].transform("max")),
    )


def season_peaks(rows: pd.DataFrame) -> pd.Series:
    """The peak-week difference of each horizon, place and season whose true peak was forecast."""
    keys = ["horizon", "location", "season"]
    rows = rows[rows["season"].notna()]
    return _peak_differences(rows[rows.groupby(keys)["is_peak"].transform("any")], keys)


def _peak_differences(rows: pd.DataFrame, keys: list[str]) -> pd.Series:
    def peak_dates(column: str) -> pd.Series:
        ranked = rows.sort_values([column, "target_end_date"], ascending=[False, True])
        return ranked.groupby(keys)["target_end_date"].first()

    return (peak_dates("truth") - peak_dates("median")).abs() / pd.Timedelta(weeks=1)


def _measures(rows: pd.DataFrame) -> dict[str, float]:
    error = (rows["median"] - rows["truth"]).abs()
    both_vary = rows["median"].nunique() > 1 and rows["truth"].nunique() > 1
    return {name: rows[name].mean() for name in ("wis", "coverage_50", "coverage_95")} | {
        "rmse": np.sqrt((error**2).mean()),
        "mae": error.mean(),
        "mape": (error / rows["truth"].where(rows["truth"] > 0)).mean(),
        "correlation": rows["median"].corr(rows["truth"]) if both_vary else np.nan,
    }
