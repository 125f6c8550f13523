"""A registered forecast model: its method and settings, the data it knew, its fits and its forecast."""

import datetime as dt
import json
from collections.abc import MutableMapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from models.errors import TocsinError
from models.forecast import BASELINE
from models.forecast.hubverse import to_hubverse
from models.forecast.options import ForecastOptions
from models.forecast.outlook import OutlookForecaster
from models.known import end_of_day
from pipelines.products.forecast import MODEL
from pipelines.products.forecast.own_models import require_loadable
from pipelines.serving import write_manifest

FRAMES = ("series", "covariates", "history", "quantiles")


@dataclass(frozen=True)
class ForecastBundle:
    method: str
    """A built-in model's name, or the `module:Class` of a user's own."""
    options: ForecastOptions
    target: str
    places: list[str]
    as_of: dt.date
    reference_date: dt.date
    series: pd.DataFrame
    covariates: pd.DataFrame
    history: pd.DataFrame
    fits: MutableMapping[str, bytes]
    quantiles: pd.DataFrame | None = None
    """The method's forecast at the reference date, kept so that giving it again takes none of its code."""

    def forecaster(self) -> OutlookForecaster:
        lead_days = (self.as_of - self.reference_date).days
        return OutlookForecaster(
            self.series, self.covariates, self.options, self.fits, lead_days, self.history
        )

    def predict(self, model_input: pd.DataFrame) -> pd.DataFrame:
        """Return the hubverse forecast, after adding any rows of `date, location, value` to the series."""
        if len(model_input):
            return self.updated(pd.DataFrame(model_input)).predict(pd.DataFrame())
        forecaster, forecasts = self.forecaster(), self.quantiles
        if forecasts is None:
            require_loadable(self.method, self.options)
            forecasts = forecaster.forecast(self.method, self.reference_date)
        if missing := set(self.places) - set(forecasts["location"]):
            baseline = forecaster.forecast(BASELINE, self.reference_date)
            forecasts = pd.concat([forecasts, baseline[baseline["location"].isin(missing)]])
        forecasts = forecasts[forecasts["location"].isin(self.places)]
        quantiles = to_hubverse(forecasts, self.target).astype({"output_type_id": str})
        outlook = forecaster.outlook(forecasts, self.reference_date, self.target)
        return pd.concat([quantiles, outlook], ignore_index=True)

    def updated(self, news: pd.DataFrame) -> ForecastBundle:
        if "location" not in news and len(self.places) == 1:
            news = news.assign(location=self.places[0])
        if not {"date", "location", "value"} <= set(news.columns):
            raise TocsinError("New observations need the columns date, location and value.")
        news = news.assign(date=pd.to_datetime(news["date"], format="ISO8601"), variable=self.target, days=7)
        if (news["date"].dt.day_of_week != self.reference_date.weekday()).any():
            raise TocsinError(f"The weeks of this series end on a {self.reference_date:%A}.")
        reference_date = max(
            self.reference_date, news["date"].max().date() + dt.timedelta(weeks=self.options.delay)
        )
        as_of = self.as_of + (reference_date - self.reference_date)
        news = news.assign(known_at=end_of_day(as_of))[self.series.columns].astype(self.series.dtypes)
        series = pd.concat([self.series, news], ignore_index=True)
        return replace(self, series=series, as_of=as_of, reference_date=reference_date, quantiles=None)

    def write(self, folder: Path) -> None:
        write_manifest(folder, MODEL)
        recipe = {
            "method": self.method,
            "options": self.options.as_params(),
            "target": self.target,
            "places": self.places,
            "as_of": str(self.as_of),
            "reference_date": str(self.reference_date),
        }
        (folder / "recipe.json").write_text(json.dumps(recipe, indent=2))
        for name in FRAMES:
            getattr(self, name).to_parquet(folder / f"{name}.parquet", index=False)
        pd.DataFrame(list(self.fits.items()), columns=["key", "fit"]).to_parquet(folder / "fits.parquet")

    @classmethod
    def read(cls, folder: Path) -> ForecastBundle:
        recipe = json.loads((folder / "recipe.json").read_text())
        return cls(
            method=recipe["method"],
            options=ForecastOptions(**recipe["options"]),
            target=recipe["target"],
            places=recipe["places"],
            as_of=dt.date.fromisoformat(recipe["as_of"]),
            reference_date=dt.date.fromisoformat(recipe["reference_date"]),
            **{name: pd.read_parquet(folder / f"{name}.parquet") for name in FRAMES},
            fits=dict(pd.read_parquet(folder / "fits.parquet").itertuples(index=False, name=None)),
        )
