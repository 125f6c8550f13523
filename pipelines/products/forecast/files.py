"""Forecasts and backtests of a user's own files, with no home."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from models.errors import TocsinError
from models.forecast.options import ForecastOptions
from models.forecast.outlook import OutlookForecaster
from models.known import FACT_KEY, SERIES_KEY, end_of_day, known_by
from pipelines import clock
from pipelines.products.forecast.places import Locations, spread_national
from pipelines.products.forecast.target import choose_target
from pipelines.quality.rows import flag_unfinished, with_problem
from pipelines.sources import load_source
from pipelines.sources.covariates import parse_covariates
from pipelines.sources.disk import read_file

Notify = Callable[[str], None]
MISSING_MARKS = [-999, -9999, -999.9]
RELEASE_KEY = [*FACT_KEY, "known_at"]


@dataclass(frozen=True)
class Inputs:
    series: pd.DataFrame
    covariates: pd.DataFrame
    history: pd.DataFrame
    places: list[str]
    """Those to give forecasts for. The models learn from the series' other places too."""

    @property
    def target(self) -> str:
        return self.series["variable"].iloc[0]

    @property
    def truth(self) -> pd.DataFrame:
        return known_by(self.series, dt.datetime.max)


def read_inputs(
    series: Path,
    covariates: Sequence[Path],
    variable: str | None,
    notify: Notify,
    history: Sequence[Path] = (),
    locations: Path | None = None,
) -> Inputs:
    listed = Locations.read(locations) if locations else None
    facts, signals = _read_series(series, variable, notify, listed), _read_covariates(covariates, notify)
    places = sorted(facts["location"].unique())
    if listed and locations:
        signals, places = listed.recode(signals), _listed_places(facts, listed, locations, notify)
    signals = spread_national(signals, facts["location"].unique())
    return Inputs(facts, signals, _read_history(history, notify), places)


def next_reference_date(inputs: Inputs, options: ForecastOptions) -> tuple[dt.date, int]:
    """The first date that sees the series' last week, and the days after it of the last release."""
    day = inputs.series["date"].max().date() + dt.timedelta(weeks=options.delay)
    return day, max(0, (inputs.series["known_at"].max().date() - day).days)


def reference_dates(inputs: Inputs, start: dt.date, end: dt.date) -> list[dt.date]:
    weekday = inputs.series["date"].dt.day_name().mode().iloc[0]
    dates = [day.date() for day in pd.date_range(start, end) if day.day_name() == weekday]
    if not dates:
        raise TocsinError(f"The series' weeks end on {weekday}s, and there is none from {start} to {end}.")
    return dates


def forecaster_of(inputs: Inputs, options: ForecastOptions, lead_days: int = 0) -> OutlookForecaster:
    return OutlookForecaster(
        inputs.series, inputs.covariates, options, lead_days=lead_days, history=inputs.history
    )


def forecast_dates(
    inputs: Inputs,
    options: ForecastOptions,
    models: Sequence[str],
    dates: Iterable[dt.date],
    notify: Notify,
    lead_days: int = 0,
) -> dict[str, pd.DataFrame]:
    """Each model's forecasts. A date or a model that gives none is skipped, with a notice."""
    forecaster = forecaster_of(inputs, options, lead_days)
    has_releases = inputs.series["released"].notna().any()
    forecasts = defaultdict(list)
    stale: dict[str, dt.date] = {}
    seen: set[str] = set()
    for day in dates:
        if has_releases and not forecaster.is_fresh(day):
            notify(f"Skipped {day}: there was no fresh release by then.")
            continue
        use = forecaster.covariate_use(day)
        if newly_stale := [f"{name} (ends {end})" for name, end in use.stale.items() if name not in stale]:
            notify(f"Stale at {day}, and left out: {', '.join(newly_stale)}.")
        stale = use.stale
        seen.update(use.used, use.stale)
        for doubt in forecaster.doubts(day):
            notify(f"{day}: {doubt}")
        for model in models:
            try:
                table = forecaster.forecast(model, day)
                forecasts[model].append(table[table["location"].isin(inputs.places)])
            except TocsinError as error:
                notify(f"Skipped: {error}")
    if forecasts[models[0]] and all(table.empty for table in forecasts[models[0]]):
        raise TocsinError("None of the listed places has a recent value to forecast from.")
    if not forecasts[models[0]]:
        raise TocsinError(f"Model {models[0]} gave no forecast; the notices above say why.")
    for model, parts in forecasts.items():
        if absent := sorted(set(inputs.places).difference(*(table["location"] for table in parts))):
            notify(f"No forecast by {model} for {', '.join(absent)}. Is its data short or old?")
    if unused := sorted(set(inputs.covariates.get("variable", [])) - seen):
        notify(f"Not used, being for later dates or other places: {', '.join(unused)}.")
    return {model: pd.concat(parts, ignore_index=True) for model, parts in forecasts.items() if parts}


def outlooks(
    inputs: Inputs, options: ForecastOptions, forecasts: pd.DataFrame, lead_days: int
) -> pd.DataFrame:
    """The probabilities and thresholds that follow from one model's forecasts."""
    forecaster = forecaster_of(inputs, options, lead_days)
    by_date = forecasts.groupby("reference_date")
    return pd.concat([forecaster.outlook(table, day.date(), inputs.target) for day, table in by_date])


def _listed_places(series: pd.DataFrame, listed: Locations, path: Path, notify: Notify) -> list[str]:
    present, wanted = set(series["location"]), set(listed.codes)
    if not present & wanted:
        raise TocsinError(f"{path.name} has none of the series' places, such as {min(present)}.")
    if unlisted := sorted(present - wanted):
        notify(f"Not in {path.name}, so left out of the output: {', '.join(unlisted)}.")
    if absent := sorted(wanted - present):
        notify(f"In {path.name} but not in the series: {', '.join(absent)}.")
    return sorted(present & wanted)


def _read_history(paths: Sequence[Path], notify: Notify) -> pd.DataFrame:
    """Each file's series get a variable of their own, since two files may measure one place differently."""
    parts = [_read_series(path, None, notify) for path in dict.fromkeys(paths)]
    named = [part.assign(variable=f"history {number:03}") for number, part in enumerate(parts)]
    return pd.concat(named, ignore_index=True) if named else pd.DataFrame()


def _read_series(
    path: Path, variable: str | None, notify: Notify, listed: Locations | None = None
) -> pd.DataFrame:
    rows = load_source("ili").parse(read_file(path))
    if listed:
        rows = listed.recode(rows)
    if not rows.empty:
        rows = rows[rows["variable"] == choose_target(rows["variable"], variable)]
    negative = rows["value"].map("{:g} is negative".format)
    rows = _usable(rows.assign(problem=rows["problem"].mask(rows["value"] < 0, negative)), path, notify)
    if not (clash := _conflicts(rows)).empty:
        lines = " and ".join(map(str, clash.merge(clash[RELEASE_KEY].head(1))["line"]))
        raise TocsinError(
            f"{path.name}, lines {lines}: different values for {clash['date'].iloc[0]:%Y-%m-%d}. "
            "Keep one, or tell them apart with a location or as_of column."
        )
    return rows


def _read_covariates(paths: Sequence[Path], notify: Notify) -> pd.DataFrame:
    if not paths:
        return pd.DataFrame()
    rows = pd.concat(
        [_usable(parse_covariates(read_file(path)), path, notify) for path in paths], ignore_index=True
    )
    coarser = rows["days"] > rows.groupby(SERIES_KEY)["days"].transform("min")
    if coarser.any():
        notify(f"Given both by day and by week, so only the days are used: {_names(rows[coarser])}.")
    rows = rows[~coarser]
    if not (clash := _conflicts(rows)).empty:
        notify(f"Different values for one date, of which the last given is used: {_names(clash)}.")
    return rows


def _usable(rows: pd.DataFrame, path: Path, notify: Notify) -> pd.DataFrame:
    rows = flag_unfinished(rows, end_of_day(clock.now()))
    rows = with_problem(rows, rows["value"].isin(MISSING_MARKS), "it marks a missing value")
    bad = rows[rows["problem"] != ""]
    if not bad.empty:
        first = bad.iloc[0]
        notify(f"{path.name}: left out {len(bad)} of {len(rows)} values. Line {first.line}: {first.problem}.")
    if len(bad) == len(rows):
        raise TocsinError(f"{path.name} has no usable value.")
    rows = rows[rows["problem"] == ""]
    return rows.assign(known_at=rows["released"].fillna(rows["date"]))


def _conflicts(rows: pd.DataFrame) -> pd.DataFrame:
    distinct = rows.drop_duplicates([*RELEASE_KEY, "value"])
    return distinct[distinct.duplicated(RELEASE_KEY, keep=False)]


def _names(rows: pd.DataFrame) -> str:
    return ", ".join(sorted(set(rows["variable"])))
