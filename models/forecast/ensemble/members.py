"""Every member's forecast for one reference date."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.forecast.base import Week
from models.forecast.cache import FitCache
from models.forecast.ensemble import boosting, linear
from models.forecast.ensemble.panel import Panel
from models.forecast.ensemble.revisions import corrected_series
from models.forecast.options import ForecastOptions

NAMES = [
    "smoothed",
    "autoregression",
    "seasonal",
    "boosting",
    "boosting_history",
    "signal_levels",
    "signal_changes",
]
REFIT_WEEKS = 8


@dataclass(frozen=True)
class Opinions:
    """In the series' own unit, as members (or edges) by steps by places. NaN where one has none."""

    places: list[str]
    centres: np.ndarray
    edges: np.ndarray
    """Boosting's 10%, 50% and 90% quantiles."""


def steps_of(options: ForecastOptions) -> np.ndarray:
    return np.maximum(np.array(options.horizons) + options.delay, 1)


def panel_of(week: Week) -> Panel:
    return Panel.of(corrected_series(week))


def boosters(
    week: Week, options: ForecastOptions, fits: FitCache, with_history: bool, levels: tuple
) -> list[Any]:
    if not week.known.places or (with_history and week.known.history.empty):
        return []
    panels = [week.memo(panel_of), *([Panel.of(week.known.history)] if with_history else [])]
    arrays = [array for panel in panels for array in boosting.arrays_of(panel)]
    texts = [
        fits.run(boosting.fit, steps_of(options), *arrays, level=level, seed=options.seed) for level in levels
    ]
    return [boosting.load(text) for text in texts if len(text)]


def opinions(week: Week, options: ForecastOptions, fits: FitCache) -> Opinions:
    panel, steps = week.memo(panel_of), steps_of(options)
    changes = dict.fromkeys(NAMES, np.full((len(steps), len(panel.places)), np.nan))
    changes["smoothed"] = linear.smoothed(panel, steps)
    changes["autoregression"], changes["seasonal"] = linear.autoregressions(panel, steps)

    refit = week.earlier(week.date.toordinal() // 7 % REFIT_WEEKS)
    pooled = refit.memo(boosters, options, fits, True, boosting.LEVELS)
    own = refit.memo(boosters, options, fits, False, (0.5,) if pooled else boosting.LEVELS)
    edges = np.full((3, len(steps), len(panel.places)), np.nan)
    for name, fitted in (("boosting", own), ("boosting_history", pooled)):
        if fitted:
            quantiles = np.sort(boosting.predict(fitted, panel, steps), axis=0)
            changes[name], edges = quantiles[len(fitted) // 2], quantiles

    signalled = np.full((2, len(steps), len(panel.places)), np.nan)
    for column, name in enumerate(panel.places if len(week.known.covariates) else []):
        place = week.known.places.get(name)
        if place is not None and place.weekly_signals.size:
            rows = slice(-len(place.values), None)
            signalled[..., column] = linear.with_signals(
                panel.filled[rows, column],
                panel.reported[rows, column],
                place.weekly_signals,
                steps,
                options.delay,
            )
    changes["signal_levels"], changes["signal_changes"] = signalled
    last = panel.filled[-1]
    return Opinions(
        panel.places, panel.to_values(last + np.array(list(changes.values()))), panel.to_values(last + edges)
    )
