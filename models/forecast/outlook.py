"""What follows from any model's quantiles: the chances of a rise, of an epidemic week, and of the peak."""

import datetime as dt
from typing import Any

import numpy as np
import pandas as pd

from models.forecast.forecaster import Forecaster
from models.forecast.hubverse import COLUMNS
from models.forecast.peaks import PeakWeeks
from models.forecast.quantiles import LEVELS
from models.forecast.seasons import thresholds, troughs


class OutlookForecaster(Forecaster):
    def outlook(self, forecasts: pd.DataFrame, day: dt.date, target: str) -> pd.DataFrame:
        """Hubverse rows of probabilities and thresholds, for the places of one date's `forecasts`."""
        known, reference_date = self._present(day).known, pd.Timestamp(day).as_unit("us")
        related = pd.concat([known.plausible, known.history], axis="columns", sort=True)
        starts = troughs(related)
        limits = thresholds(known.plausible, self.options.season_threshold, starts)
        peaks = PeakWeeks(related, starts, [self.options.seed, day.toordinal()])
        rows = []
        for place, forecast in forecasts.groupby("location"):
            quantiles = forecast.pivot(index="target_end_date", columns="level", values="value")
            limit, origin = limits.loc[place]
            found = _weekly_chances(quantiles, known.plausible[place].dropna(), limit)
            if not np.isnan(limit):
                found.append({"output_type": "threshold", "output_type_id": origin, "value": limit})
            is_flat = known.plausible[place].nunique() == 1
            chances = {} if is_flat else peaks.probabilities(place, quantiles, reference_date)
            found += [
                {"target": f"peak week {target}", "output_type": "pmf", "output_type_id": f"{week:%Y-%m-%d}"}
                | {"value": chance}
                for week, chance in chances.items()
            ]
            rows += [{"target": target, "location": place} | row for row in found]
        table = pd.DataFrame(rows, columns=COLUMNS).astype({"target_end_date": "datetime64[us]"})
        horizon = (table["target_end_date"] - reference_date).dt.days // 7
        return table.assign(reference_date=reference_date, horizon=horizon.astype("Int64"))


def _weekly_chances(quantiles: pd.DataFrame, reported: pd.Series, threshold: float) -> list[dict[str, Any]]:
    bars = {"rise": reported.iloc[-1]} | ({} if np.isnan(threshold) else {"above_threshold": threshold})
    if (reported % 1 == 0).all():
        # A forecast of 0.2 cases is no rise from 0.
        bars = {name: np.floor(bar) + 0.5 for name, bar in bars.items()}
    return [
        {"target_end_date": week, "output_type": "probability", "output_type_id": name}
        | {"value": chance_above(values, bar)}
        for name, bar in bars.items()
        for week, values in zip(quantiles.index, quantiles.to_numpy(), strict=True)
    ]


def chance_above(quantiles: np.ndarray, bar: float) -> float:
    """Beyond the outermost quantile, half of what is left. A week that is already reported is certain."""
    if quantiles[0] == quantiles[-1]:
        return float(quantiles[0] > bar)
    return 1 - float(np.interp(bar, quantiles, LEVELS, left=LEVELS[0] / 2, right=(1 + LEVELS[-1]) / 2))
