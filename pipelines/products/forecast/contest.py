"""The weekly contest: each method's forecasts of recent weeks, scored against what is known now."""

import datetime as dt
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import pandas as pd

from models.errors import TocsinError
from models.forecast import BASELINE, MODELS, PLACE_BY_PLACE
from models.forecast.forecaster import Forecaster
from models.forecast.metrics import score
from models.forecast.options import ForecastOptions
from models.known import known_by
from pipelines.clock import RunTime
from pipelines.contest import Candidate, Contest, Entry
from pipelines.home import Home
from pipelines.products.fits import StoredFits
from pipelines.products.forecast import plots
from pipelines.products.forecast.bundle import ForecastBundle
from pipelines.products.forecast.inputs import Inputs, listed
from pipelines.products.forecast.own_models import own_models, require_loadable

log = logging.getLogger(__name__)

ROW = ["reference_date", "location", "horizon", "level"]
MOST_PLACES_ONE_BY_ONE = 10
LEFT_TO_BASELINE = "places_left_to_baseline"
CONTEST_RULES = (
    "horizons",
    "delay",
    "target",
    "history",
    "contest_weeks",
    "models",
    "own_models",
    "season_threshold",
)


def weekly_methods(home: Home, inputs: Inputs) -> list[str]:
    """The built-in models that the settings name, or that suit the number of places; and the user's own."""
    methods = home.settings.forecast.models
    if methods is None:
        left_out = PLACE_BY_PLACE if inputs.series["location"].nunique() > MOST_PLACES_ONE_BY_ONE else ()
        if left_out:
            log.info(
                "Leaving out %s, which fit each of more than %d places alone. To include them, set "
                "forecast.models.",
                ", ".join(left_out),
                MOST_PLACES_ONE_BY_ONE,
            )
        methods = tuple(name for name in MODELS if name not in left_out)
    return list(dict.fromkeys([BASELINE, *methods, *own_models(home)]))


def bundle_of(home: Home, time: RunTime, inputs: Inputs, options: ForecastOptions) -> ForecastBundle:
    """This week's data under the baseline, which any other method may replace."""
    return ForecastBundle(
        BASELINE,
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


def hold_contest(
    home: Home, time: RunTime, inputs: Inputs, challengers: Sequence[Entry], pinned: str | None = None
) -> Contest:
    settings = home.settings.forecast
    truth = known_by(inputs.series, time.cutoff)[["location", "date", "value"]]
    newest = inputs.reference_date - dt.timedelta(weeks=max(settings.delay + settings.horizons[0], 1))
    dates = [newest - dt.timedelta(weeks=back) for back in reversed(range(settings.contest_weeks))]
    addresses = own_models(home)

    @cache
    def shared_by(options: ForecastOptions) -> tuple[ForecastBundle, Forecaster]:
        bundle = bundle_of(home, time, inputs, options)
        return bundle, bundle.forecaster()

    def refit(entry: Entry) -> ForecastBundle | TocsinError:
        method = addresses.get(entry.method, entry.method)
        bundle, forecaster = shared_by(entry.options)
        try:
            require_loadable(method, entry.options)
            ahead = forecaster.forecast(method, inputs.reference_date)
        except TocsinError as error:
            if entry.method == BASELINE:
                raise
            log.warning("%s is dropped. %s", entry.name, error)
            return error
        return replace(bundle, method=method, quantiles=ahead, fits=dict(bundle.fits))

    def enter(entry: Entry, bundle: ForecastBundle | TocsinError) -> Candidate:
        params = entry.options.as_params()
        if isinstance(bundle, TocsinError):
            return Candidate(entry.name, entry.method, params, failure=str(bundle))
        assert bundle.quantiles is not None
        if missing := sorted(set(inputs.places) - set(bundle.quantiles["location"])):
            params[LEFT_TO_BASELINE] = listed(missing)
        log.info("Backtesting %s on %d weeks", entry.name, len(dates))
        # Where a method had no forecast the baseline's would have been published, so that is scored.
        own = past_forecasts(shared_by(entry.options)[1], bundle.method, dates)
        past = pd.concat([own, held_out]).drop_duplicates(ROW).merge(held_out[ROW])
        title = home.label(f"{entry.name}: {inputs.target} at {time.as_of}")
        return Candidate(
            entry.name,
            entry.method,
            params,
            metrics=score(past, truth, settings.season_threshold) if len(past) else {},
            figures={"forecast": plots.fan_chart(truth, bundle.quantiles, past, inputs.target, title)},
            save=bundle.write,
        )

    entries = [
        Entry(BASELINE, BASELINE, settings),
        *(entry for entry in challengers if entry.name != BASELINE),
    ]
    # Before any backtest, so that a version holds only fits behind this week's forecasts.
    refits = [refit(entry) for entry in entries]
    held_out = past_forecasts(shared_by(settings)[1], BASELINE, dates)
    contest = Contest(
        list(map(enter, entries, refits, strict=True)),
        "wis",
        f"reference dates {dates[0]} to {dates[-1]}",
        pinned=pinned,
    )
    comparison = plots.comparison(contest, home.label(f"{inputs.target}, {contest.held_out}"))
    return replace(contest, figures={**contest.winner.figures, "comparison": comparison})


def pinned_refit(home: Home, time: RunTime, inputs: Inputs, entry: Entry) -> Contest:
    contest = hold_contest(home, time, inputs, [entry], pinned=entry.name)
    if contest.winner.failure:
        raise TocsinError(f"The pinned {entry.name} has no forecast: {contest.winner.failure} Unpin it.")
    return contest


def past_forecasts(forecaster: Forecaster, method: str, dates: Sequence[dt.date]) -> pd.DataFrame:
    forecasts = []
    for day in dates:
        try:
            forecasts.append(forecaster.past_forecast(method, day))
        except TocsinError as error:
            log.debug("%s", error)
    return pd.concat(forecasts) if forecasts else pd.DataFrame(columns=[*ROW, "target_end_date", "value"])
