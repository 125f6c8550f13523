"""The farm records that were known at a run's cutoff, and no more of the traffic than it needs."""

import datetime as dt
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from models.farm.country import Country, Records, as_times, day_number
from models.farm.methods import HELD_OUT_WEEKS
from models.farm.options import FarmOptions
from models.farm.situation import DAYS_BETWEEN, HORIZON, MOST_LESSONS, RECENT_DAYS, Epidemic
from models.fit_cache import FitCache
from pipelines.clock import RunTime
from pipelines.digests import code_version, digest_of
from pipelines.home import Home
from pipelines.outcomes import NothingToDo
from pipelines.products.farms import CASES, PRODUCT
from pipelines.products.fits import StoredFits
from pipelines.quality.health import failures, freshness
from pipelines.sources import sources_of
from pipelines.sources.farms.cases import DATES, is_settled, of_disease
from pipelines.sources.farms.records import as_records, unknown_ids
from pipelines.warehouse import editions, tables
from pipelines.warehouse.records import VERSION_ORDER
from pipelines.warehouse.schema import loads

TRAFFIC = ("visits", "moves")
LESSON_DAYS = DAYS_BETWEEN * MOST_LESSONS + HORIZON * HELD_OUT_WEEKS
CODE = ("models/farm", "pipelines/products/farms", "pipelines/sources/farms")


@dataclass(frozen=True)
class Inputs:
    """`today` is the farms' own date. `key` also stands for the settings and code."""

    epidemic: Epidemic
    today: dt.date
    load_ids: list[int]
    data_digest: str
    key: str
    notes: list[str]

    @property
    def day(self) -> int:
        return day_number(self.today)


def require_farms(home: Home, time: RunTime, run_id: str) -> None:
    with home.warehouse.reading() as connection:
        if tables.load_ids(connection, tables.parts("farms", time.cutoff)):
            return
        messages = failures(connection, "farms", run_id)
        was_published = editions.shown_by(connection, PRODUCT, time.as_of)
    reason = f"No list of farms was known on {time.as_of}."
    if was_published:
        editions.mark_stale(home.warehouse, PRODUCT, time.as_of, reason)
    raise (TocsinError if messages else NothingToDo)(" ".join([reason, *messages]))


def farms_date(home: Home, time: RunTime) -> dt.date:
    """East of Greenwich a live run may already have cases that are dated tomorrow in UTC."""
    local = time.cutoff.replace(tzinfo=dt.UTC).astimezone(ZoneInfo(home.settings.farms.timezone))
    return time.as_of if time.is_replay else max(time.as_of, local.date())


def read_inputs(home: Home, time: RunTime) -> Inputs:
    settings, today = home.settings.farms, farms_date(home, time)
    with home.warehouse.reading() as connection:
        frames = {name: known_rows(connection, name, time) for name in ("farms", "stocking", "culls")}
        cases = without_later_dates(known_cases(connection, time), today)
        frames["cases"] = of_disease(cases, settings.disease)
        traced = traffic_days(Country.of(as_records(frames)), day_number(today), settings.window_days)
        days = {"visits": traced, "moves": traced}
        if len(frames["stocking"]) or len(frames["culls"]) or cases["date_culled"].notna().any():
            # Any delivery of animals may have restocked an empty farm.
            recent = (today - dt.timedelta(days=back) for back in range(settings.restock_days + 1))
            days["moves"] = sorted({*traced, *recent})
        frames |= {name: known_rows(connection, name, time, days[name]) for name in TRAFFIC}
        read = (tables.parts(source, time.cutoff, days.get(source)) for source in sources_of(PRODUCT))
        load_ids = sorted(load_id for query in read for load_id in tables.load_ids(connection, query))
        files = sa.select(loads.c.id, loads.c.sha256).where(loads.c.id.in_(load_ids)).order_by(loads.c.id)
        data_digest = digest_of(str(today), *(f"{n} {sha256}" for n, sha256 in connection.execute(files)))
        notes = traffic_notes(home, connection, time)
    options = FarmOptions(**settings.model_dump(include=set(FarmOptions.model_fields)))
    country = Country.of(as_records(frames))
    if not country.is_farm.any():
        raise TocsinError(f"No farm was known on {time.as_of}. Import a list with `tocsin import farms`.")
    if len(cases) and frames["cases"].empty:
        notes.append(f"None of the {len(cases):,} cases is of farms.disease, '{settings.disease}'.")
    key = digest_of(str(time.as_of), data_digest, settings, code_version(*CODE))
    epidemic = Epidemic(country, options, FitCache(StoredFits(home)))
    return Inputs(epidemic, today, load_ids, data_digest, key, notes + gap_notes(country))


def known_rows(
    connection: sa.Connection, source: str, time: RunTime, days: tables.Days = None
) -> pd.DataFrame:
    rows = tables.read_current(connection, source, time.cutoff, days).drop(columns=VERSION_ORDER)
    return rows if "date" in tables.definition(source).columns else rows.drop(columns="date")


def known_cases(connection: sa.Connection, time: RunTime) -> pd.DataFrame:
    """Each case's newest result, else its newest suspicion: a suspicion sent again undoes no result."""
    rows = tables.read_versions(connection, CASES, tables.parts(CASES, time.cutoff))
    rows = rows.assign(is_settled=is_settled(rows))[rows["known_at"] <= time.cutoff]
    order = ["is_settled", *VERSION_ORDER]
    newest = rows.sort_values(order).drop_duplicates(tables.definition(CASES).key, keep="last")
    return newest.drop(columns=[*order, "date"])


def without_later_dates(cases: pd.DataFrame, today: dt.date) -> pd.DataFrame:
    """A case in a first history is known from its suspicion, when its result was not."""
    dates = {name: cases[name].where(cases[name] <= pd.Timestamp(today)) for name in (*DATES, "date_culled")}
    return cases.assign(**dates).dropna(subset=DATES, how="all")


def traffic_days(country: Country, today: int, window: int) -> list[dt.date]:
    """The days on which a link can fall, for the cases that are still traced or learned from."""
    cases = country.cases.assign(last=country.cases["confirmed"].fillna(country.cases["outbreak"]))
    active = np.unique(cases["confirmed"].dropna().to_numpy()[:, None] + np.arange(RECENT_DAYS))
    first_lesson = active[active <= today][-LESSON_DAYS:].min(initial=today)
    is_taught = cases["confirmed"] > first_lesson - RECENT_DAYS
    cases = cases[is_taught | (cases["last"] >= today - 2 * window)]
    spans = cases[["outbreak", "confirmed"]].fillna(today).astype(int)
    days = {
        day
        for outbreak, last in spans.drop_duplicates().to_numpy()
        for day in range(outbreak - 2 * window, min(last + window + 1, today) + 1)
    }
    return list(as_times(np.array(sorted(days))).date)


def traffic_notes(home: Home, connection: sa.Connection, time: RunTime) -> list[str]:
    found = {source: freshness(home, connection, source, time) for source in sources_of(PRODUCT)}
    notes = [
        f"There is nothing in {source} after {latest:%Y-%m-%d}."
        for source, series in found.items()
        for latest in series["latest_date"][series["is_stale"]]
    ]
    return notes + ["There are no vehicle visits, so no vehicle is traced."] * found["visits"].empty


def gap_notes(country: Country) -> list[str]:
    counts = {
        "Cases at farms that are not listed": len(unknown_ids(country.records, "cases")),
        "Farms with no coordinates": (country.is_farm & ~country.is_placed).sum(),
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]


def traffic_records(home: Home, end: dt.date | None, days: int) -> Records:
    """The farms, with the visits and moves of so many days before `end`, or before the last of them."""
    time = RunTime.freeze(None)
    with home.warehouse.reading() as connection:
        latest = [day for name in TRAFFIC if (day := tables.latest_date(connection, name, time.cutoff))]
        if not latest:
            raise TocsinError("The warehouse has no moves or visits. Import some, or name their files.")
        last = end or max(latest)
        wanted = [last - dt.timedelta(days=back) for back in range(days + 1)]
        return as_records({name: known_rows(connection, name, time, wanted) for name in ("farms", *TRAFFIC)})
