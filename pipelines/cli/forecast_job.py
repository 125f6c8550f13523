"""The steps that `tocsin forecast` and `tocsin backtest` share."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from models.errors import TocsinError
from models.forecast import DEFAULT_MODEL, flusight, require_model
from models.forecast.hubverse import to_hubverse
from models.forecast.options import ForecastOptions
from pipelines.cli.forecast_report import notify, progress
from pipelines.cli.output import require_writable, write_table
from pipelines.home import SETTINGS_FILE, Home, locate
from pipelines.products.forecast import files
from pipelines.products.forecast.own_models import own_models, require_loadable
from pipelines.settings import checked, with_overrides


def optional_home(path: Path | None) -> Home | None:
    if not (locate(path) / SETTINGS_FILE).exists():
        if path is not None:
            notify(f"{path} is not a Tocsin home, so the default settings are used.")
        return None
    home = Home(path)
    notify(f"Using the forecast settings in {home.settings_file}.")
    return home


def settled_options(
    home: Home | None, horizons: str | None, delay: int | None, overrides: list[str]
) -> ForecastOptions:
    """The command line wins over the home, and the home over the defaults."""
    base = home.settings.forecast.as_params() if home else {}
    given = {
        name: value for name, value in {"horizons": horizons, "delay": delay}.items() if value is not None
    }
    return with_overrides(checked(ForecastOptions, base | given, "--"), overrides)


def settled_models(
    home: Home | None, asked: list[str], options: ForecastOptions, own_join: bool
) -> dict[str, str]:
    """Each model's name, and what the forecaster calls it. The first is to be written, so it has to load."""
    own = own_models(home) if home else {}
    models: dict[str, str] = {}
    for name in asked or [DEFAULT_MODEL, *(own if own_join else ())]:
        address = own.get(require_model(name, own), name)
        try:
            require_loadable(address, options)
            models[name] = address
        except TocsinError as error:
            if not models:
                raise
            notify(f"{name} is dropped. {error}")
    return models


@dataclass(frozen=True)
class Outputs:
    """Where the first model's forecasts go. Mistakes are caught before the long work starts."""

    out: Path | None
    probabilities: Path | None
    hub: bool

    def __post_init__(self) -> None:
        if self.hub_folder:
            self.hub_folder.mkdir(parents=True, exist_ok=True)
        else:
            require_writable(self.out)
        require_writable(self.probabilities)

    @property
    def hub_folder(self) -> Path | None:
        return self.out if self.hub and self.out and (self.out.is_dir() or not self.out.suffix) else None

    def write_quantiles(self, table: pd.DataFrame, model: str) -> None:
        if self.hub:
            table = flusight.to_submission(table)
        if self.hub_folder:
            for day, submission in table.groupby("reference_date"):
                write_table(
                    submission, self.hub_folder / f"{day:%Y-%m-%d}-tocsin-{model.replace('-', '_')}.csv"
                )
        else:
            write_table(table, self.out)


def forecast_and_write(
    inputs: files.Inputs,
    options: ForecastOptions,
    models: dict[str, str],
    dates: list[dt.date],
    outputs: Outputs,
    lead_days: int = 0,
) -> dict[str, pd.DataFrame]:
    if outputs.hub:
        flusight.require_valid(inputs.series, inputs.places, list(options.horizons))
    if isinstance(options.season_threshold, tuple) and (
        unknown := sorted(dict(options.season_threshold).keys() - set(inputs.series["location"]))
    ):
        notify(f"season_threshold names places that the series lacks: {', '.join(unknown)}.")
    addresses = list(dict.fromkeys(models.values()))
    found = files.forecast_dates(inputs, options, addresses, progress(dates), notify, lead_days)
    forecasts = {name: found[address] for name, address in models.items() if address in found}
    first = next(iter(models))
    outputs.write_quantiles(to_hubverse(forecasts[first], inputs.target), first)
    if outputs.probabilities:
        write_table(files.outlooks(inputs, options, forecasts[first], lead_days), outputs.probabilities)
    return forecasts
