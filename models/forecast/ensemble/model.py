"""The ensemble as a model: this week's members, combined by the record of earlier weeks'."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from models.forecast.base import Model, Week
from models.forecast.ensemble import blending
from models.forecast.ensemble.members import Opinions, opinions, panel_of, steps_of
from models.forecast.ensemble.panel import Panel
from models.forecast.quantiles import LEVELS

PRIORS = np.array([0.5, 1, 1, 1, 2, 1, 1])
OWN_WIDTH = 0.3
IMPORTANCE = 3


class Ensemble(Model):
    def quantiles(self, week: Week) -> dict[str, np.ndarray]:
        def earlier(weeks: int) -> Opinions | None:
            past = week.earlier(weeks)
            return past.memo(opinions, self.options, self.fits) if past.known.places else None

        panel = week.memo(panel_of)
        values = combine(panel, earlier, steps_of(self.options))
        found = {}
        for name, place in week.known.places.items():
            found[name] = values[:, :, panel.places.index(name)].T
            found[name][place.steps == 0] = place.values[-1]
        return found


def combine(panel: Panel, earlier: Callable[[int], Opinions | None], steps: np.ndarray) -> np.ndarray:
    """Return levels by steps by places."""
    now = earlier(0)
    assert now is not None
    weeks = min(26 if len(panel.places) > 20 else 104, len(panel.dates))
    past = np.full((len(now.centres) + 3, weeks, len(steps), len(panel.places)), np.nan)
    for ago in range(steps.min(), steps.max() + weeks):
        if (then := earlier(ago)) is not None:
            columns = pd.Index(panel.places).get_indexer(then.places)
            for row, step in enumerate(steps):
                if 0 <= ago - step < weeks:
                    past[:, ago - step, row, columns] = np.concatenate([then.centres, then.edges])[:, row]
    past = panel.to_roots(past)
    truth = panel.reported[::-1][:weeks, None]
    importance = (past[0] + truth) ** IMPORTANCE
    weights = blending.member_weights(past[:-3] - truth, importance, PRIORS)
    errors = truth - blending.blend(past[:-3], weights)
    centre = blending.blend(panel.to_roots(now.centres), weights)

    usual = usual_width(panel, steps)
    below, above = half_widths(past[-3:], usual)
    shape = blending.calibrated_shape(errors / np.where(errors < 0, below, above), importance)[:, None, None]
    below, above = half_widths(panel.to_roots(now.edges), usual)
    overdue = np.isnan(panel.reported[::-1]).argmin(axis=0)
    widths = np.where(LEVELS[:, None, None] < 0.5, below, above) * np.sqrt(1 + overdue / steps[:, None])
    return panel.to_values(centre + shape * widths)


def usual_width(panel: Panel, steps: np.ndarray) -> np.ndarray:
    roots = panel.filled[-52:]
    moves = [np.abs(roots[step:] - roots[: max(len(roots) - step, 0)]) for step in steps]
    return 1.4 * np.array([(np.nansum(m, axis=0) + 0.1) / ((~np.isnan(m)).sum(axis=0) + 1) for m in moves])


def half_widths(edges: np.ndarray, usual: np.ndarray) -> np.ndarray:
    boosted = np.diff(edges, axis=0)
    return np.where(np.isnan(boosted), usual, (1 - OWN_WIDTH) * boosted + OWN_WIDTH * usual)
