"""The CPU time of ARIMA's selection and fit for a week of a backtest, beside pmdarima's and R's."""

import datetime as dt
import shutil
import subprocess
import time
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pmdarima
from threadpoolctl import threadpool_limits

from benchmarks.bench import Bench, Figures, NotRun
from benchmarks.paper_comparison import OPTIONS, PERIODS
from models.forecast.forecaster import Forecaster
from pipelines.products.forecast.files import Inputs

PERIOD = replace(PERIODS[0], covariates=[])
STEPS = OPTIONS.delay + max(OPTIONS.horizons)
R_SEARCH = f"""
windows <- lapply(strsplit(readLines(file("stdin")), " "), as.numeric)
predict <- function(window) forecast::forecast(forecast::auto.arima(window, seasonal = FALSE), h = {STEPS})
invisible(predict(windows[[1]]))
cat(sum(system.time(lapply(windows, predict))[1:2]) / length(windows))
"""


def read(bench: Bench) -> tuple[Inputs, list[dt.date]]:
    return PERIOD.read(bench.file(f"forecast/series/{PERIOD.series}").parents[1])


@cache
def own_seconds(bench: Bench) -> float:
    """All of a backtest week: cutting the data, searches, the fit and the quantiles."""
    inputs, dates = read(bench)
    forecaster = Forecaster(inputs.series, pd.DataFrame(), OPTIONS)
    # The first date also fits the half year behind its quantiles, which later dates reuse.
    forecaster.forecast("arima", dates[0])
    start = time.process_time()
    for day in dates[1:]:
        forecaster.forecast("arima", day)
    return (time.process_time() - start) / len(dates[1:])


def windows(bench: Bench) -> list[np.ndarray]:
    """What every fourth week of that backtest is fitted on."""
    inputs, dates = read(bench)
    values = inputs.truth.set_index("date")["value"].sort_index()
    ends = (pd.Timestamp(day) - pd.Timedelta(weeks=OPTIONS.delay) for day in dates[1::4])
    return [values[:end].tail(OPTIONS.window).to_numpy() for end in ends]


def beside(bench: Bench, peer_seconds: float) -> Figures:
    own = own_seconds(bench)
    return {"milliseconds": 1000 * own, "peer": 1000 * peer_seconds, "speed_up": peer_seconds / own}


def beside_pmdarima(bench: Bench) -> Figures:
    sample = windows(bench)
    with threadpool_limits(1):
        start = time.process_time()
        for window in sample:
            model = pmdarima.auto_arima(
                window, seasonal=False, information_criterion="aicc", error_action="ignore"
            )
            model.predict(STEPS)
        seconds = (time.process_time() - start) / len(sample)
    return beside(bench, seconds)


def beside_r(bench: Bench) -> Figures:
    lines = "".join(" ".join(map(str, window)) + "\n" for window in windows(bench))
    has_r = shutil.which("Rscript")
    if not has_r or subprocess.run(["Rscript", "-e", "library(forecast)"], capture_output=True).returncode:
        raise NotRun("it needs `Rscript` in PATH, with the package forecast")
    done = subprocess.run(
        ["Rscript", "-e", R_SEARCH], input=lines, capture_output=True, text=True, check=True
    )
    return beside(bench, float(done.stdout))
