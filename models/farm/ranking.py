"""The day's list: every unconfirmed farm with its risk, its rank and a plain reason."""

from typing import Any

import numpy as np
import pandas as pd

from models.farm.country import as_times
from models.farm.hazard import Prior
from models.farm.links import ANIMALS, FORWARD
from models.farm.methods import FarmModel
from models.farm.situation import RECENT_DAYS, Epidemic, Situation

FAR_KM = 30
# A contact is named when it is at least this share of the risk from being near cases.
NOTABLE = 0.5
OFF_THE_LIST = {"empty": "has no stock", "culled": "was culled, and has not been restocked"}


def ranked_farms(model: FarmModel, epidemic: Epidemic, day: int) -> pd.DataFrame:
    """Return `farm_id, status, risk, rank, reason, source_id`. Only stocked farms have a rank."""
    country, situation = epidemic.country, epidemic.situation(day)
    statuses = country.statuses(day, epidemic.options.restock_days)
    # The other models have no parts to point to, so the priors say which exposure stands out.
    explainer = model if isinstance(model, Prior) else Prior.fit(epidemic, day)
    stocked = reasons(explainer, situation).assign(risk=model.risks(situation)).set_axis(situation.farms)
    stocked = stocked.sort_values("risk", ascending=False, kind="stable").assign(
        rank=np.arange(len(stocked)) + 1
    )
    idle = np.flatnonzero(country.is_farm & np.isin(statuses, list(OFF_THE_LIST)))
    others = pd.DataFrame({"risk": 0.0, "reason": pd.Series(statuses[idle], idle).map(OFF_THE_LIST)})
    farms = pd.concat([stocked, others]).astype({"rank": "Int64", "reason": "str", "source_id": "str"})
    suspected = suspicions(epidemic, day).reindex(farms.index)
    farms["reason"] = farms["reason"].mask(suspected.notna(), suspected + "; " + farms["reason"])
    farms = farms.assign(farm_id=country.sites[farms.index], status=statuses[farms.index])
    return farms[["farm_id", "status", "risk", "rank", "reason", "source_id"]].reset_index(drop=True)


def suspicions(epidemic: Epidemic, day: int) -> pd.Series:
    """A phrase for each farm that awaits its result, for as long as its contacts are traced."""
    cases = epidemic.country.cases
    is_recent = cases["suspected"].between(day - 2 * epidemic.options.window_days, day)
    since = cases[is_recent & ~(cases["confirmed"] <= day)].groupby("farm")["suspected"].min()
    return pd.Series(as_times(since).strftime("under suspicion since %-d %B"), since.index, dtype="str")


def reasons(model: Prior, situation: Situation) -> pd.DataFrame:
    country, (km, which) = situation.country, situation.nearest
    sites, confirmed = country.sites, country.confirmed_by(situation.day)
    recent = confirmed["farm"][confirmed["confirmed"] > situation.day - RECENT_DAYS]
    found = pd.DataFrame(
        {"reason": f"no case in the last {RECENT_DAYS} days", "source_id": None}, range(len(km))
    )
    if recent.empty:
        return found
    far = "no case nearby" if country.is_placed[recent].all() else "no case nearby of those with coordinates"
    place = pd.Series(np.where(country.is_placed[situation.farms], far, "no coordinates"), dtype="str")
    place[np.isin(situation.farms, recent) & country.is_placed[situation.farms]] = far.replace(
        "no", "no other"
    )
    found["reason"] = "no recent contact traced to a case, and " + place
    near = np.flatnonzero(km <= FAR_KM)
    cases = situation.cases.iloc[which[near]]
    found.loc[near, "source_id"] = sites[cases["farm"]]
    found.loc[near, "reason"] = [
        f"{distance:.1f} km from {source}, confirmed {days_ago(age)}"
        for distance, source, age in zip(km[near], sites[cases["farm"]].tolist(), cases["age"], strict=True)
    ]
    parts, links = model.parts(situation), situation.links.assign(hazard=model.link_hazards(situation))
    links = links.sort_values(["hazard", "other_time"], kind="stable").drop_duplicates("row", keep="last")
    is_notable = parts.contacts > NOTABLE * (parts.near + parts.background)
    links = links[(is_notable | ~(km <= FAR_KM))[links["row"]]]
    links = links.assign(source=sites[links["farm"]], date=as_times(links["other_time"]).strftime("%-d %B"))
    told = pd.Series([link_reason(link) for link in links.itertuples()], links["row"], dtype="str")
    told = told.where(is_notable[told.index], "only a weak contact: " + told)
    is_also_near = pd.Series(km[told.index] <= FAR_KM / 3, told.index)
    found.loc[told.index, "reason"] = told.mask(is_also_near, told + "; " + found["reason"][told.index])
    found.loc[told.index, "source_id"] = links["source"].to_numpy()
    return found


def link_reason(link: Any) -> str:
    is_forward = link.direction == FORWARD
    if link.purpose == ANIMALS:
        return f"{'received animals from' if is_forward else 'sent animals to'} {link.source} on {link.date}"
    visit = f"{link.purpose} vehicle {link.vehicle} came on {link.date}".strip()
    if link.time == link.other_time:
        return f"{visit}, the same day as {link.source}"
    has_no_clock = link.time % 1 == link.other_time % 1 == 0
    wait = duration(abs(link.other_time - link.time), has_no_clock)
    return f"{visit}, {wait} {'after leaving' if is_forward else 'before going to'} {link.source}"


def duration(days: float, in_whole_days: bool) -> str:
    amount, unit = (round(days), "day") if in_whole_days or days >= 2 else (round(24 * days), "hour")
    return f"{amount} {unit}{'s' * (amount > 1)}" if amount else "under an hour"


def days_ago(days: float) -> str:
    return "today" if days < 1 else "yesterday" if days < 2 else f"{days:.0f} days ago"
