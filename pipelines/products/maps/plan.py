"""Which diseases need a task of their own. Most in the news have too few reports, and no reviews."""

import pandas as pd

from models.validation.scorers import BASELINE
from pipelines.clock import RunTime
from pipelines.home import Home
from pipelines.products.maps.validation import checked_reports, scored_reports, training_rows


def diseases_to_model(home: Home, time: RunTime) -> list[str]:
    reports = scored_reports(checked_reports(home, time), BASELINE, {})
    return [str(disease) for disease, own in reports.groupby("disease") if needs_model(home, time, own)]


def needs_model(home: Home, time: RunTime, ruled: pd.DataFrame) -> bool:
    """Take one disease's reports, as the default rule scores them."""
    return len(training_rows(ruled, time)) > 0 or not why_no_map(home, ruled)


def why_no_map(home: Home, scored: pd.DataFrame) -> str:
    """Return what can be told without reading the covariates, or ""."""
    settings = home.settings.maps
    places = len(scored[scored["weight"] > 0].drop_duplicates(["longitude", "latitude"]))
    if places < settings.fewest_places:
        return f"A map needs accepted reports from {settings.fewest_places} places, and there are {places}."
    if settings.covariates is None or not home.named(settings.covariates).is_dir():
        return "A map needs covariates: set maps.covariates to a folder of GeoTIFFs."
    return ""
