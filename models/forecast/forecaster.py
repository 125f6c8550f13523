"""Forecasts by any model at any date, from what was known then."""

import datetime as dt
import functools
import traceback
from collections.abc import MutableMapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from models.errors import TocsinError
from models.fit_cache import FitCache
from models.forecast import MODELS, require_model
from models.forecast.base import Week
from models.forecast.options import ForecastOptions
from models.forecast.quantiles import LEVELS
from models.forecast.releases import DATES_IN_MEMORY, Releases
from models.forecast.snapshot import COVARIATE_WEEKS, Snapshot


@dataclass(frozen=True)
class CovariateUse:
    used: list[str]
    stale: dict[str, dt.date]
    """The last date of each variable that was dropped."""


class Forecaster:
    """`series`, `covariates` and `history` are long frames: location, variable, date, days, value, known_at.

    Reference date t sees the releases up to the end of day t + `lead_days`: of the series through t less
    the delay, of the covariates through t. `history` holds related series to learn from, cut like the series.
    """

    def __init__(
        self,
        series: pd.DataFrame,
        covariates: pd.DataFrame,
        options: ForecastOptions,
        cache: MutableMapping[str, bytes] | None = None,
        lead_days: int = 0,
        history: pd.DataFrame | None = None,
    ) -> None:
        self.options = options
        self._series = Releases(
            series, lead_days=lead_days, delay_days=7 * options.delay, fresh_days=0, span_days=None
        )
        self._covariates = Releases(
            covariates,
            lead_days=lead_days,
            delay_days=0,
            fresh_days=options.covariate_max_age_days,
            span_days=7 * max(options.window, COVARIATE_WEEKS) + options.covariate_max_age_days,
        )
        self._history = Releases(
            pd.DataFrame() if history is None else history,
            lead_days=lead_days,
            delay_days=7 * options.delay,
            fresh_days=0,
            span_days=None,
        )
        self._fits = FitCache({} if cache is None else cache)
        self._threads = ThreadpoolController()
        self._shared_week = functools.lru_cache(DATES_IN_MEMORY)(self._build_week)

    def forecast(self, model: str, reference_date: dt.date) -> pd.DataFrame:
        """Columns: reference_date, location, horizon, target_end_date, level, value."""
        return self._forecast(model, self._present(reference_date))

    def past_forecast(self, model: str, reference_date: dt.date) -> pd.DataFrame:
        """The same for a date of an inner backtest. Where that date had no fresh release, first releases
        stand in, from all the data given: so give only what the outer date knows.
        """
        return self._forecast(model, self._week(pd.Timestamp(reference_date).date(), dt.datetime.max))

    def is_fresh(self, reference_date: dt.date) -> bool:
        """Whether any place had reported the newest week that the delay allows."""
        return bool(self._present(reference_date).known.series.tail(1).notna().to_numpy().any())

    def doubts(self, reference_date: dt.date) -> list[str]:
        """A sentence for each place whose newest value is set aside."""
        return [
            f"The newest value in {place}, {value:g}, is far from those before it. The ensemble and the "
            "probabilities ignore it until another week confirms it."
            for place, value in self._present(reference_date).known.doubted.items()
        ]

    def covariate_use(self, reference_date: dt.date) -> CovariateUse:
        week = self._present(reference_date)
        used = sorted(week.known.covariates["variable"].unique())
        known = week.known.applicable(self._covariates.ever_known(week.date), list(week.known.series))
        ends = known.groupby("variable")["date"].max()
        return CovariateUse(used, {name: end.date() for name, end in ends.items() if name not in used})

    def _forecast(self, name: str, week: Week) -> pd.DataFrame:
        model = MODELS[require_model(name)](self.options, self._fits)
        if not week.known.places:
            raise TocsinError(f"The series has no recent value to forecast from at {week.date}.")
        try:
            # The matrices are small: more threads are slower, and change the last digits.
            with self._threads.limit(limits=1):
                return self._table(model.quantiles(week), week.date)
        except (Exception, SystemExit) as error:  # A user's own model may do anything.
            raise TocsinError(f"Model {name} has no forecast for {week.date}: {_cause(error)}") from error

    def _table(self, quantiles: dict[str, np.ndarray], day: dt.date) -> pd.DataFrame:
        values = np.array(list(quantiles.values()), dtype=float)
        if not quantiles or not np.isfinite(values).all():
            raise TocsinError("its quantiles are missing or not finite")
        if values.shape[1:] != (expected := (len(self.options.horizons), len(LEVELS))):
            raise TocsinError(
                f"its quantiles have the shape {values.shape[1:]}, not horizons by levels, {expected}"
            )
        table = pd.MultiIndex.from_product(
            [list(quantiles), self.options.horizons, LEVELS], names=["location", "horizon", "level"]
        ).to_frame(index=False)
        table.insert(0, "reference_date", pd.Timestamp(day).as_unit("us"))
        table.insert(3, "target_end_date", table["reference_date"] + table["horizon"] * pd.Timedelta(weeks=1))
        return table.assign(value=np.sort(values.clip(min=0)).ravel())

    def _present(self, reference_date: dt.date) -> Week:
        day = pd.Timestamp(reference_date).date()
        return self._week(day, self._series.cutoff(day))

    def _week(self, day: dt.date, outer_cutoff: dt.datetime) -> Week:
        parts = (self._series, self._covariates, self._history)
        return self._shared_week(day, max(part.borrowing_ends(day, outer_cutoff) for part in parts))

    def _build_week(self, day: dt.date, borrow_until: dt.datetime) -> Week:
        covariates = self._covariates.only_fresh(self._covariates.visible(day, borrow_until), day)
        history = functools.partial(self._history.visible, day, borrow_until)
        return Week(
            day,
            Snapshot(day, self._series.visible(day, borrow_until), covariates, history, self.options),
            earlier=functools.cache(lambda weeks: self._week(day - dt.timedelta(weeks=weeks), borrow_until)),
        )


def _cause(error: BaseException) -> str:
    if isinstance(error, TocsinError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error} ({type(error).__name__} at {Path(place.filename).name}:{place.lineno})"
