"""Everything that one week's forecast may see, read from the warehouse at the run's cutoff."""

import datetime as dt
from dataclasses import dataclass

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from models.forecast.forecaster import Forecaster
from models.forecast.snapshot import COVARIATE_WEEKS
from models.known import FACT_KEY, SERIES_KEY, known_by
from pipelines.clock import RunTime
from pipelines.digests import code_version, digest_of
from pipelines.home import Home
from pipelines.outcomes import NothingToDo
from pipelines.products.forecast import PRODUCT
from pipelines.products.forecast.own_models import own_code_version
from pipelines.products.forecast.places import spread_national
from pipelines.products.forecast.target import choose_target
from pipelines.quality.health import freshness
from pipelines.sources import sources_of
from pipelines.stores.series import gaps_and_jumps
from pipelines.warehouse.editions import mark_stale
from pipelines.warehouse.facts import latest_dates, read_releases
from pipelines.warehouse.schema import loads

REQUIRED = "ili"
OPTIONAL = [source for source in sources_of(PRODUCT) if source != REQUIRED]
FACT_COLUMNS = [*FACT_KEY, "days", "value", "known_at"]
# The contest's forecasts rest on errors of earlier ones, each with a window of its own.
INNER_WEEKS = 260
MOST_NAMED = 12


class StaleInput(TocsinError):
    """The required source has nothing current."""


@dataclass(frozen=True)
class Inputs:
    target: str
    reference_date: dt.date
    places: list[str]
    series: pd.DataFrame
    covariates: pd.DataFrame
    history: pd.DataFrame
    load_ids: list[int]
    notes: list[str]
    data_digest: str
    key: str


def current_inputs(home: Home, time: RunTime) -> Inputs:
    """For the weekly run, which marks its last result stale when it cannot make a new one."""
    try:
        return read_inputs(home, time)
    except StaleInput as error:
        mark_stale(home.warehouse, PRODUCT, time.as_of, str(error))
        raise


def read_inputs(home: Home, time: RunTime) -> Inputs:
    options = home.settings.forecast
    reach = max(options.window, COVARIATE_WEEKS)
    since = time.as_of - dt.timedelta(weeks=reach + options.contest_weeks + INNER_WEEKS)
    with home.warehouse.reading() as connection:
        target, places = target_places(home, connection, time)
        series = read_releases(connection, REQUIRED, time.cutoff, [target])
        history = read_releases(connection, REQUIRED, time.cutoff, set(options.history) - {target})
        optional = {source: freshness(home, connection, source, time) for source in OPTIONAL}
        covariates = pd.concat(
            [current_facts(connection, source, found, time, since) for source, found in optional.items()],
            ignore_index=True,
        )

    covariates = spread_national(covariates, places["location"])
    current, stale = places[~places["is_stale"]], places[places["is_stale"]]
    reference = reference_date(current["latest_date"].max().date(), options.delay, time.as_of)
    forecaster = Forecaster(series, covariates, options, lead_days=(time.as_of - reference).days)
    used = forecaster.covariate_use(reference).used
    notes = [note for source, found in optional.items() for note in covariate_notes(source, found, used)]
    learned = set(history["variable"])
    if learned:
        notes.append(f"Used history: {listed(sorted(learned))}.")
    if absent := sorted(set(options.history) - learned - {target}):
        notes.append(f"No data for forecast.history: {listed(absent)}.")
    if len(stale):
        notes.append(f"No forecast for stale places: {last_dates(stale, 'location')}.")
    jumps = gaps_and_jumps(known_by(series, time.cutoff), time.as_of).query("jumps > 0")
    if len(jumps):
        notes.append(f"Check the recent jump of {target} in {listed(list(jumps['location']))}.")
    notes += forecaster.doubts(reference)[:MOST_NAMED]

    data_digest = digest_of(series[FACT_COLUMNS], covariates[FACT_COLUMNS], history[FACT_COLUMNS])
    code = code_version("models", "pipelines/products"), own_code_version(home)
    return Inputs(
        target=target,
        reference_date=reference,
        places=sorted(current["location"]),
        series=series[FACT_COLUMNS],
        covariates=covariates[FACT_COLUMNS],
        history=history[FACT_COLUMNS],
        load_ids=sorted({*series["load_id"], *covariates["load_id"], *history["load_id"]}),
        notes=notes,
        data_digest=data_digest,
        key=digest_of(str(time.as_of), data_digest, *notes, options, *code),
    )


def reference_date(latest_week: dt.date, delay: int, as_of: dt.date) -> dt.date:
    """The delay after the newest week reported, but no later than the end of the run's own week."""
    week_end = as_of + dt.timedelta(days=(latest_week - as_of).days % 7)
    return min(latest_week + dt.timedelta(weeks=delay), week_end)


def target_places(home: Home, connection: sa.Connection, time: RunTime) -> tuple[str, pd.DataFrame]:
    """Return the variable to forecast and each place's freshness, if any place is current."""
    series = freshness(home, connection, REQUIRED, time)
    if series.empty:
        if not connection.scalar(sa.select(sa.func.count()).where(loads.c.source == REQUIRED)):
            raise NothingToDo("No illness data yet: import some, or turn on a feed.")
        raise StaleInput(f"No illness data was known by {time.as_of}. See `tocsin export loads`.")
    settings, variables = home.settings.forecast, set(series["variable"])
    choices = variables if settings.target else (variables - set(settings.history) or variables)
    target = choose_target(choices, settings.target)
    places = series[series["variable"] == target]
    if places["is_stale"].all():
        end = places["latest_date"].max()
        advice = "Load a newer release, or replay an earlier week with --as-of."
        if (
            latest_dates(connection, REQUIRED, dt.datetime.max).query("variable == @target")["latest_date"]
            > end
        ).any():
            advice = "Later weeks became known after that date; a load's date is set by `import --known-at`."
        raise StaleInput(f"Illness data is stale at {time.as_of}: {target} ends on {end:%Y-%m-%d}. {advice}")
    return target, places


def current_facts(
    connection: sa.Connection, source: str, series: pd.DataFrame, time: RunTime, since: dt.date
) -> pd.DataFrame:
    current = series[~series["is_stale"]]
    facts = read_releases(connection, source, time.cutoff, set(current["variable"]), since)
    facts = facts.merge(current[SERIES_KEY])
    return facts.assign(variable=qualified(source, facts["variable"]))


def qualified(source: str, variables: pd.Series) -> pd.Series:
    """A search term may share its name with a weather variable."""
    return f"{source}: " + variables


def covariate_notes(source: str, series: pd.DataFrame, used: list[str]) -> list[str]:
    is_used, is_stale = qualified(source, series["variable"]).isin(used), series["is_stale"]
    groups = {
        f"Used {source}": listed(sorted(set(series["variable"][is_used]))),
        f"Dropped stale {source}": last_dates(series[is_stale & ~is_used], "variable"),
        f"Unused {source}, too old or for other places": last_dates(series[~is_stale & ~is_used], "variable"),
    }
    return [f"{title}: {names}." for title, names in groups.items() if names]


def last_dates(series: pd.DataFrame, name: str) -> str:
    ends = series.groupby(name)["latest_date"].max().sort_values(ascending=False, kind="stable")
    return listed([f"{label} (ends {end:%Y-%m-%d})" for label, end in ends.items()])


def listed(names: list[str]) -> str:
    """`source_health` has the whole list."""
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
