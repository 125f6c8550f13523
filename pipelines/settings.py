"""The typed contents of tocsin.toml."""

import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from models.errors import TocsinError
from models.farm.options import FarmOptions
from models.forecast import MODELS
from models.forecast.options import ForecastOptions, as_pairs
from models.niche.options import NicheOptions
from models.text.options import TextOptions
from models.validation.options import ValidationOptions
from pipelines.products.bulletin.options import AlertOptions, BulletinOptions
from pipelines.sources import SOURCES, load_source
from pipelines.sources.base import Section
from pipelines.sources.farms.options import FileOptions
from pipelines.sources.http import HttpOptions

Port = Annotated[int, Field(ge=1, le=65535)]
Site = Annotated[str, Field(pattern=r"^https?://[^/@\s]+/?$")]
SECRET = re.compile(r"\$\{(TOCSIN_\w+)\}")


def require_among(names: Iterable[str], choices: Iterable[str]) -> None:
    for name in names:
        if name not in choices:
            raise ValueError(f"'{name}' is not one of: {', '.join(choices)}")


class Storage(Section):
    warehouse: str | None = None
    archive: str | None = None
    mlflow: str | None = None

    @field_validator("warehouse", "archive", "mlflow")
    @classmethod
    def is_absolute(cls, place: str | None) -> str | None:
        """A relative path would name another store in each folder that a command is run from."""
        path = re.sub(r"^(sqlite:///|file://)", "", place or "/")
        if "://" not in path and not path.startswith("/"):
            raise ValueError("give a URL or an absolute path (SQLite: sqlite:////folder/file.db)")
        return place


class Cluster(Section):
    """`airflow` is its API server as the other services reach it. Their keys all derive from `secret`."""

    airflow: Site
    airflow_database: str
    mlflow_database: str
    broker: str
    password: str = Field(min_length=12)
    secret: str = Field(min_length=32)


class Server(Section):
    """A URL is the one that browsers use, where a proxy stands in front."""

    airflow_url: Site | None = None
    mlflow_url: Site | None = None
    airflow_port: Port = 8080
    mlflow_port: Port = 5000
    schedule: str = "0 6 * * 1"

    @field_validator("schedule")
    @classmethod
    def is_cron(cls, schedule: str) -> str:
        from croniter import croniter

        if not croniter.is_valid(schedule):
            raise ValueError("not a cron expression, such as '0 6 * * 1'")
        return schedule


class Quality(Section):
    max_bad_share: float = Field(default=0.2, ge=0, le=1)
    stale_after_days: dict[str, PositiveInt] = Field(default_factory=dict)

    @field_validator("stale_after_days")
    @classmethod
    def names_sources(cls, limits: dict[str, int]) -> dict[str, int]:
        require_among(limits, SOURCES)
        return limits


class Forecast(ForecastOptions):
    target: str | None = None
    history: tuple[str, ...] = ()
    own_models: Annotated[tuple[tuple[str, str], ...], BeforeValidator(as_pairs)] = ()
    models: tuple[str, ...] | None = None
    contest_weeks: int = Field(default=26, ge=4, le=260)

    @field_validator("own_models")
    @classmethod
    def names_classes(cls, own: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
        for name, address in own:
            if name in MODELS or not re.fullmatch(r"[\w-]+", name):
                raise ValueError(f"'{name}' must be one word, and not the name of a built-in model")
            if not re.fullmatch(r"\w+(\.\w+)*:\w+", address):
                raise ValueError(f'write {name} = "module:Class"')
        return own

    @field_validator("models")
    @classmethod
    def names_models(cls, names: tuple[str, ...] | None, info: ValidationInfo) -> tuple[str, ...] | None:
        require_among(names or (), [*MODELS, *dict(info.data.get("own_models", ()))])
        return names


class Events(Section):
    silence_days: int = Field(default=60, ge=1, le=3650)


class Maps(NicheOptions):
    """A relative path starts in the home."""

    covariates: Path | None = None
    borders: Path | None = None
    diseases: tuple[str, ...] | None = None


class Farms(FarmOptions, FileOptions):
    """`crs` is the coordinate system of `x, y`."""

    crs: str | None = Field(default=None, pattern=r"^EPSG:\d+$")


class Settings(Section):
    contact: str = Field(default="", pattern=r"^[ -~]*$")
    simulated: bool = False
    storage: Storage = Storage()
    server: Server = Server()
    cluster: Cluster | None = None
    http: HttpOptions = HttpOptions()
    quality: Quality = Quality()
    forecast: Forecast = Forecast()
    news: TextOptions = TextOptions()
    events: Events = Events()
    maps: Maps = Maps()
    validation: ValidationOptions = ValidationOptions()
    farms: Farms = Farms()
    bulletin: BulletinOptions = BulletinOptions()
    alerts: AlertOptions = AlertOptions()
    feeds: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def suits_a_cluster(self) -> Settings:
        """Workers share no home, so nothing that they need may be in one."""
        if self.cluster:
            if not all(place for _, place in self.storage) or str(self.storage.warehouse).startswith(
                "sqlite"
            ):
                raise ValueError("a cluster needs all three of [storage], with PostgreSQL as its warehouse")
            for name in "covariates", "borders":
                if (path := getattr(self.maps, name)) and not path.is_absolute():
                    raise ValueError(
                        f"a cluster needs maps.{name} to be an absolute path that each worker has"
                    )
        return self

    def stale_after_days(self, source: str) -> int | None:
        """Illness counts are stale once the next release is overdue, which depends on their delay."""
        usual = SOURCES[source].stale_after_days
        if usual and source == "ili":
            usual += 7 * max(self.forecast.delay - 1, 0)
        return self.quality.stale_after_days.get(source, usual)


def read_settings(path: Path) -> Settings:
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TocsinError(f"{path} is not valid TOML in UTF-8: {error}") from error
    settings = checked(Settings, with_secrets(written, path), f"{path}: ")
    feeds = {name: feed_options(name, table, f"{path}: feeds.") for name, table in settings.feeds.items()}
    return settings.model_copy(update={"feeds": feeds})


def with_secrets(written: Any, path: Path) -> Any:
    """Put each `${TOCSIN_NAME}`'s value in its place, so that the file need hold no secret."""
    if isinstance(written, dict):
        return {key: with_secrets(value, path) for key, value in written.items()}
    if isinstance(written, list):
        return [with_secrets(value, path) for value in written]
    try:
        return SECRET.sub(lambda name: os.environ[name[1]], written) if isinstance(written, str) else written
    except KeyError as name:
        raise TocsinError(f"{path} needs the environment variable {name}, which is not set.") from None


def feed_options(name: str, table: Any, where: str) -> Section:
    listed = (item for source in SOURCES for item in load_source(source).feeds.items())
    feeds = {name: feed for name, feed in listed if not feed.follows}
    if name not in feeds:
        raise TocsinError(f"{where}{name}: unknown feed. Choose from: {', '.join(feeds)}.")
    return checked(feeds[name].options, table, f"{where}{name}.")


def checked[Options: BaseModel](kind: type[Options], values: Any, where: str) -> Options:
    """Name each wrong key, but never its value, which may be a secret."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = [
            ".".join(map(str, fault["loc"]))
            + (": " if fault["loc"] else "")
            + ("unknown key" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        ]
        raise TocsinError(where + "; ".join(faults).replace("Value error, ", "")) from None


def with_overrides[Options: BaseModel](options: Options, assignments: Iterable[str]) -> Options:
    """Apply `--set KEY=VALUE`, with values spelt as in tocsin.toml or as bare words."""
    changes = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise TocsinError(f"--set takes KEY=VALUE, not '{assignment}'.")
        try:
            changes[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            changes[key.strip()] = text
    return checked(type(options), options.model_dump() | changes, "--set ")
