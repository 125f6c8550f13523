"""The weekly contest: each method's forecasts of recent weeks, scored against what is known now."""

import datetime as dt
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import pandas as pd

from models.errors import TocsinError
from models.forecast import BASELINE
from models.forecast.forecaster import Forecaster
from models.forecast.metrics import score
from models.forecast.options import ForecastOptions
from models.known import known_by
from pipelines.clock import RunTime
from pipelines.contest import Candidate, Contest
from pipelines.home import Home
from pipelines.products.forecast import plots
from pipelines.products.forecast.bundle import ForecastBundle
from pipelines.products.forecast.fits import StoredFits
from pipelines.products.forecast.inputs import Inputs

log = logging.getLogger(__name__)

ROW = ["reference_date", "location", "horizon", "level"]


@dataclass(frozen=True)
class Entry:
    name: str
    method: str
    options: ForecastOptions


def hold_contest(home: Home, time: RunTime, inputs: Inputs, challengers: Sequence[Entry]) -> Contest:
    settings = home.settings.forecast
    truth = known_by(inputs.series, time.cutoff)[["location", "date", "value"]]
    newest = inputs.reference_date - dt.timedelta(weeks=max(settings.delay + settings.horizons[0], 1))
    dates = [newest - dt.timedelta(weeks=back) for back in reversed(range(settings.contest_weeks))]

    def bundle_for(method: str, options: ForecastOptions) -> ForecastBundle:
        return ForecastBundle(
            method,
            options,
            inputs.target,
            inputs.places,
            time.as_of,
            inputs.reference_date,
            inputs.series,
            inputs.covariates,
            inputs.history,
            StoredFits(home),
        )

    @cache
    def forecaster_for(options: ForecastOptions) -> Forecaster:
        return bundle_for(BASELINE, options).forecaster()

    def enter(entry: Entry) -> Candidate:
        log.info("Backtesting %s on %d weeks", entry.name, len(dates))
        params = entry.options.model_dump(include=set(ForecastOptions.model_fields))
        forecaster = forecaster_for(entry.options)
        try:
            ahead = forecaster.forecast(entry.method, inputs.reference_date)
        except TocsinError as error:
            if entry.method == BASELINE:
                raise
            log.warning("%s is dropped. %s", entry.name, error)
            return Candidate(entry.name, entry.method, params, failure=str(error))
        # Where a method had no forecast the baseline's would have been published, so that is scored.
        own = past_forecasts(forecaster, entry.method, dates)
        past = pd.concat([own, held_out]).drop_duplicates(ROW).merge(held_out[ROW])
        title = home.label(f"{entry.name}: {inputs.target} at {time.as_of}")
        return Candidate(
            entry.name,
            entry.method,
            params,
            metrics=score(past, truth, settings.season_threshold) if len(past) else {},
            figures={"forecast": plots.fan_chart(truth, ahead, past, inputs.target, title)},
            save=bundle_for(entry.method, entry.options).write,
        )

    held_out = past_forecasts(forecaster_for(settings), BASELINE, dates)
    entries = [
        Entry(BASELINE, BASELINE, settings),
        *(entry for entry in challengers if entry.name != BASELINE),
    ]
    contest = Contest(
        [enter(entry) for entry in entries], "wis", f"reference dates {dates[0]} to {dates[-1]}"
    )
    comparison = plots.comparison(contest, home.label(f"{inputs.target}, {contest.held_out}"))
    return replace(contest, figures={**contest.winner.figures, "comparison": comparison})


def past_forecasts(forecaster: Forecaster, method: str, dates: Sequence[dt.date]) -> pd.DataFrame:
    forecasts = []
    for day in dates:
        try:
            forecasts.append(forecaster.past_forecast(method, day))
        except TocsinError as error:
            log.debug("%s", error)
    return pd.concat(forecasts) if forecasts else pd.DataFrame(columns=[*ROW, "target_end_date", "value"])
