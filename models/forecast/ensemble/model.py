"""The ensemble as a model: this week's members, combined by the record of earlier weeks'."""

from collections.abc import Callable

import numpy as np

from models.forecast.base import Model, Week
from models.forecast.ensemble.blending import blend, earned_share, member_weights
from models.forecast.ensemble.intervals import calibrated_shape, widths
from models.forecast.ensemble.members import (
    PRIORS,
    SIGNAL_MEMBERS,
    Opinions,
    opinions,
    panel_of,
    priors_for,
    steps_of,
)
from models.forecast.ensemble.panel import Panel

RECORD_WEEKS = 104
POOLED_RECORD_WEEKS = 26
"""Enough when many places each add an error a week."""
MANY_PLACES = 20
DOUBT = 0.1


class Ensemble(Model):
    def quantiles(self, week: Week) -> dict[str, np.ndarray]:
        def earlier(weeks: int) -> Opinions | None:
            past = week.earlier(weeks)
            return past.memo(opinions, self.options, self.fits) if past.known.places else None

        panel = week.memo(panel_of)
        values = combine(
            panel, earlier, steps_of(self.options), np.isin(panel.places, list(week.known.doubted))
        )
        found = {}
        for name, place in week.known.places.items():
            found[name] = values[:, :, panel.places.index(name)].T
            found[name][place.steps == 0] = place.values[-1]
        return found


def combine(
    panel: Panel, earlier: Callable[[int], Opinions | None], steps: np.ndarray, is_doubted: np.ndarray
) -> np.ndarray:
    """Return levels by steps by places, given the members' opinions of any number of weeks ago."""
    now = earlier(0)
    assert now is not None
    present, past = panel.to_roots(now.forecasts), panel.to_roots(track_record(panel, earlier, steps))
    truth = panel.reported[::-1][: past.shape[1], None]
    # Errors in busy weeks and places matter more, and say more about the next busy week.
    importance = np.nan_to_num(past[0] + truth)
    weights = weigh(past, truth, importance)
    centre, past_centres = blend(present, weights), blend(past, weights)
    pull, past_pulls = toward_all(centre - present[0]), toward_all(past_centres - past[0])
    share = earned_share(truth - past_centres, past_pulls, importance)
    centre, past_centres = centre + share * pull, past_centres + share * past_pulls

    scores = (truth - past_centres) / widths(panel, steps, past, past_centres)
    overdue = np.isnan(panel.reported[::-1]).argmin(axis=0)
    width = widths(panel, steps, present, centre) * np.sqrt(1 + overdue / steps[:, None])
    # A newest value that was set aside as wild may yet prove true.
    width = np.maximum(np.maximum.accumulate(width), DOUBT * centre * is_doubted)
    return panel.to_values(centre + calibrated_shape(scores, importance)[:, None, None] * width)


def weigh(past: np.ndarray, truth: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Members that read covariates get only the share that they have earned, so useless ones do no harm."""
    priors = priors_for(past.shape[-1])
    signalled = np.isin(list(PRIORS), SIGNAL_MEMBERS)
    own = ~signalled
    weights = [member_weights(past[part] - truth, importance, priors[part]) for part in (own, signalled)]
    without, with_signals = blend(past[own], weights[0]), blend(past[signalled], weights[1])
    share = earned_share(truth - without, with_signals - without, importance)
    has_forecast = ~np.isnan(past[own]).all(axis=(1, 2, 3))
    own_total = weights[0] @ has_forecast or 1.0
    final = np.empty(len(priors))
    final[own], final[signalled] = (1 - share) * weights[0] / own_total, share * weights[1] / weights[1].sum()
    return final


def toward_all(changes: np.ndarray) -> np.ndarray:
    """From each place's predicted change to the mean of all places', which is less noisy."""
    return blend(np.moveaxis(changes, -1, 0), np.ones(changes.shape[-1]))[..., None] - changes


def track_record(panel: Panel, earlier: Callable[[int], Opinions | None], steps: np.ndarray) -> np.ndarray:
    """The forecasts of the panel's last weeks, as members by weeks (newest first), steps and places."""
    weeks = min(POOLED_RECORD_WEEKS if len(panel.places) > MANY_PLACES else RECORD_WEEKS, len(panel.dates))
    record = np.full((len(PRIORS), weeks, len(steps), len(panel.places)), np.nan)
    column_of = {place: column for column, place in enumerate(panel.places)}
    for ago in range(steps.min(), steps.max() + weeks):
        if (then := earlier(ago)) is None:
            continue
        columns = [column_of[place] for place in then.places]
        for row in np.flatnonzero((steps <= ago) & (ago < steps + weeks)):
            record[:, ago - steps[row], row][:, columns] = then.forecasts[:, row]
    return record
