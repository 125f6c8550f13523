"""Every member's forecast for one reference date."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.fit_cache import FitCache
from models.forecast.base import Week
from models.forecast.ensemble import boosting, linear
from models.forecast.ensemble.panel import Panel, shaped_like
from models.forecast.ensemble.revisions import corrected_series
from models.forecast.ensemble.signals import with_signals
from models.forecast.options import ForecastOptions
from models.forecast.snapshot import COVARIATE_WEEKS

WITH_HISTORY = "boosting with history"
# Each member's weight before it has a record. The first always has a forecast.
PRIORS = {
    "smoothed": 0.3,
    "autoregression": 0.7,
    "seasonal": 1.3,
    "boosting": 0.7,
    WITH_HISTORY: 2.8,
    "covariate moves": 1.5,
    "covariate moves and levels": 2.0,
}
SIGNAL_MEMBERS = ["covariate moves", "covariate moves and levels"]
REFIT_WEEKS = 8
REFITS_AVERAGED = 2


@dataclass(frozen=True)
class Opinions:
    places: list[str]
    forecasts: np.ndarray
    """In the series' own unit, as members by steps by places. NaN where a member has none."""


def priors_for(places: int) -> np.ndarray:
    """History is trusted as far as there are places to show quickly whether it fits."""
    return np.array(list((PRIORS | {WITH_HISTORY: PRIORS[WITH_HISTORY] * places / (places + 7)}).values()))


def steps_of(options: ForecastOptions) -> np.ndarray:
    return np.maximum(np.array(options.horizons) + options.delay, 1)


def panel_of(week: Week) -> Panel:
    return Panel.of(corrected_series(week))


def opinions(week: Week, options: ForecastOptions, fits: FitCache) -> Opinions:
    panel, steps = week.memo(panel_of), steps_of(options)
    changes = {"smoothed": linear.smoothed(panel, steps)}
    changes["autoregression"], changes["seasonal"] = linear.autoregressions(panel, steps)
    changes["boosting"], changes[WITH_HISTORY] = boosted(week, options, fits)
    changes |= dict(zip(SIGNAL_MEMBERS, signalled(week, options), strict=True))
    stacked = np.maximum([changes[name] for name in PRIORS], linear.least_growth(panel, steps))
    return Opinions(panel.places, panel.to_values(panel.filled[-1] + stacked))


def boosted(week: Week, options: ForecastOptions, fits: FitCache) -> list[np.ndarray]:
    """Trees are refitted on a fixed calendar, so that no forecast depends on where a backtest began."""
    since = week.date.toordinal() // 7 % REFIT_WEEKS
    refits = [week.earlier(since + back * REFIT_WEEKS) for back in range(REFITS_AVERAGED)]
    rows = boosting.latest_rows(week.memo(panel_of), steps_of(options))
    return [
        boosting.predict([refit.memo(booster, options, fits, with_history) for refit in refits], rows)
        for with_history in (False, True)
    ]


def booster(week: Week, options: ForecastOptions, fits: FitCache, with_history: bool) -> Any | None:
    if not week.known.places or (with_history and week.known.history.empty):
        return None
    panels = [week.memo(panel_of)]
    if with_history:
        panels.append(Panel.of(shaped_like(week.known.history, panels[0])))
    arrays = [array for panel in panels for array in boosting.arrays_of(panel)]
    seed = (options.seed + week.date.toordinal()) % 2**31
    return boosting.load(fits.run(boosting.fit, steps_of(options), *arrays, seed=seed))


def signalled(week: Week, options: ForecastOptions) -> np.ndarray:
    panel, steps = week.memo(panel_of), steps_of(options)
    changes = np.full((2, len(steps), len(panel.places)), np.nan)
    if week.known.covariates.empty:
        return changes
    for name, place in week.known.places.items():
        signals = place.weekly_signals(min(COVARIATE_WEEKS, len(panel.dates)))
        if signals.size:
            column = panel.places.index(name)
            changes[..., column] = with_signals(panel, column, signals, steps, options.delay)
    return changes
