"""Retrain, compare, register and promote: the path into MLflow that every product takes."""

import ast
import datetime as dt
import logging
import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import mlflow
from filelock import FileLock
from mlflow.entities import RunData
from mlflow.entities.model_registry import ModelVersion, RegisteredModel
from pydantic import BaseModel

from models.errors import TocsinError
from pipelines.contest import Contest, Entry, named_entry
from pipelines.digests import folder_digest
from pipelines.home import Home
from pipelines.serving import PREDICTORS, read_bundle, read_manifest
from pipelines.tracking import DESCRIPTION, log_contest

log = logging.getLogger(__name__)

CHAMPION, PINNED = "champion", "pinned"
CHECKSUM, REPLACED = "checksum", "replaced"
EXPERIMENT_NOTE = (
    "Each parent run is one retrain. Open it (+) to see the methods compared, all scored on the same "
    "held-out rows. The `verdict` tag says why each won or lost; the winner is refitted and registered."
)


class DamagedModel(TocsinError):
    """A version's files are missing, or are not those that were registered."""


@dataclass(frozen=True)
class Retrain:
    """`key` stands for the inputs, settings and code; `trial` for any departure from the weekly contest."""

    model: str
    as_of: dt.date
    key: str
    data_digest: str
    trial: str = "weekly"


class Registry:
    def __init__(self, home: Home) -> None:
        self.home = home
        logging.getLogger("mlflow").setLevel(logging.ERROR)
        if not home.mlflow_url.startswith(("http", "sqlite", "postgresql", "mysql")):
            raise TocsinError("storage.mlflow must be the URL of an MLflow server or of a SQL database.")
        mlflow.set_tracking_uri(home.mlflow_url)
        mlflow.set_registry_uri(home.mlflow_url)
        with FileLock(home.path / "mlflow.lock"):  # The first client creates MLflow's tables.
            self.client = mlflow.MlflowClient()

    def retrain(self, retrain: Retrain, hold_contest: Callable[[], Contest]) -> ModelVersion:
        """Return the winner's version. A repeat finds the earlier one, and adds nothing."""
        same = f"tags.key = '{retrain.key}' AND tags.trial = '{retrain.trial}'"
        with self.home.lock(retrain.model):
            registered = self.versions(retrain.model, same)
            if earlier := next(filter(self.is_whole, registered), None):
                log.info("Nothing has changed since %s version %s", retrain.model, earlier.version)
                return earlier
            self.champion(retrain.model)  # It refuses a name that is another project's.
            experiment = self.experiment(retrain.model)
            for run in self.client.search_runs([experiment], same):
                if run.info.status == "RUNNING" or (not registered and run.info.status == "FINISHED"):
                    self.client.set_terminated(run.info.run_id, "KILLED")
            return self.record(retrain, experiment, hold_contest())

    def experiment(self, model: str, note: str = EXPERIMENT_NOTE) -> str:
        if found := self.client.get_experiment_by_name(model):
            if found.lifecycle_stage == "deleted":
                self.client.restore_experiment(found.experiment_id)
            return found.experiment_id
        # Left alone, a database store would put artifacts under the current directory.
        artifacts = None if self.home.has_remote_mlflow else (self.home.path / "mlflow_artifacts").as_uri()
        tags = {
            DESCRIPTION: self.home.label(note),
            "mlflow.experimentKind": "custom_model_development",
        }
        return self.client.create_experiment(model, artifacts, tags)

    def record(self, retrain: Retrain, experiment: str, contest: Contest) -> ModelVersion:
        winner = contest.winner
        tags = {
            "as_of": str(retrain.as_of),
            "key": retrain.key,
            "trial": retrain.trial,
            "data": "simulated" if self.home.settings.simulated else "real",
        }
        title = f"{retrain.as_of} {winner.name}" + ("" if retrain.trial == "weekly" else ", a trial")
        logged = log_contest(self.home, experiment, title, contest, tags, retrain.data_digest)
        if not self.client.search_registered_models(f"name = '{retrain.model}'"):
            self.client.create_registered_model(retrain.model, description=self.home.label(retrain.model))
        # One call that carries the key: a task killed at any point leaves a whole version or none.
        return self.client.create_model_version(
            retrain.model,
            logged.model_uri,
            logged.run_id,
            tags=tags | {"method": winner.method, "candidate": winner.name, CHECKSUM: logged.checksum},
            description=self.home.label(f"{winner.name}. {contest.verdict(winner)}"),
            model_id=logged.model_id,
        )

    def promote(self, version: ModelVersion) -> bool:
        """Give a contest's winner the alias, and return whether it holds it now."""
        return self.crown(version, lambda champion: may_replace(version, champion))

    def crown(self, version: ModelVersion, may: Callable[[ModelVersion], bool] = lambda _: True) -> bool:
        with self.home.lock("registry"):
            champion = self.champion(version.name)
            if pinned := self.pinned(version.name):
                log.info("%s is pinned to version %s", version.name, pinned.version)
                return pinned.version == version.version
            if champion and not may(champion):
                return False
            # A version keeps its first predecessor, so that rolling back twice goes back two.
            if champion and int(champion.version) < int(version.version) and REPLACED not in version.tags:
                self.client.set_model_version_tag(version.name, version.version, REPLACED, champion.version)
            self.client.set_registered_model_alias(version.name, CHAMPION, version.version)
        log.info("Champion: %s version %s, %s", version.name, version.version, version.description)
        return True

    def models(self) -> list[RegisteredModel]:
        """A shared server has other projects' too."""
        found = all_pages(self.client.search_registered_models)
        return [
            model
            for model in found
            if model.name.partition("-")[0] in PREDICTORS and all(map(is_ours, model.latest_versions))
        ]

    def champions(self) -> list[ModelVersion]:
        crowned = (model for model in self.models() if CHAMPION in model.aliases)
        return [self.version(model.name, model.aliases[CHAMPION]) for model in crowned]

    def champion(self, model: str, alias: str = CHAMPION) -> ModelVersion | None:
        for found in self.client.search_registered_models(f"name = '{model}'"):
            if not all(map(is_ours, found.latest_versions)):
                raise TocsinError(f"MLflow has a model '{model}' that is not Tocsin's. Rename it there.")
            if alias in found.aliases:
                return self.version(model, found.aliases[alias])
        return None

    def pinned(self, model: str, as_of: dt.date = dt.date.max) -> ModelVersion | None:
        """A replay leaves out a version that was fitted on later data than its own."""
        version = self.champion(model, PINNED)
        return version if version and version.tags["as_of"] <= str(as_of) else None

    def pin_notes(self, model: str, as_of: dt.date = dt.date.max) -> list[str]:
        pinned = self.pinned(model, as_of)
        return [f"An operator has pinned {model} to version {pinned.version}."] if pinned else []

    def settled(self, model: str, key: str) -> ModelVersion | None:
        """The champion, if it was trained on just this and can still be read."""
        champion = self.champion(model)
        return champion if champion and champion.tags["key"] == key and self.is_whole(champion) else None

    def versions(self, model: str, condition: str = "") -> list[ModelVersion]:
        """Newest first."""
        wanted = " AND ".join(filter(None, [f"name = '{model}'", condition]))
        found = all_pages(partial(self.client.search_model_versions, wanted))
        return sorted(found, key=lambda version: -int(version.version))

    def version(self, model: str, number: int) -> ModelVersion:
        return self.client.get_model_version(model, str(number))

    def params(self, version: ModelVersion) -> dict[str, str]:
        return self.client.get_run(version.run_id).data.params

    def champion_entry[Options: BaseModel](
        self, champion: ModelVersion, settings: Options, rules: Collection[str]
    ) -> Entry[Options]:
        """The champion defends its place with its own settings, under today's rules."""
        params = self.params(champion)
        names = (name for name in type(settings).model_fields if name in params and name not in rules)
        own = {name: logged_value(params[name]) for name in names}
        return named_entry(champion.tags["method"], settings.model_copy(update=own), settings)

    def load[Part](self, version: ModelVersion, read: Callable[[Path], Part]) -> Part:
        """Return what `read` makes of the folder that the winner saved."""
        with tempfile.TemporaryDirectory() as scratch:
            try:
                uri = f"models:/{version.name}/{version.version}"
                folder = Path(mlflow.artifacts.download_artifacts(uri, dst_path=scratch), "data", "bundle")
                if version.tags.get(CHECKSUM) not in (None, folder_digest(folder)):
                    raise ValueError("its files have changed")
                return read(folder)
            except TocsinError, MemoryError:
                raise
            except Exception as error:  # Each store and each file format fails in ways of its own.
                self.version(version.name, version.version)  # If MLflow is down, this says so.
                remedy = (
                    "Unpin it, or pin another." if self.pinned(version.name) else "The next run replaces it."
                )
                cause = str(error).partition("\n")[0][:200]
                raise DamagedModel(
                    f"{version.name} version {version.version} is damaged: {cause}. {remedy}"
                ) from error

    def is_whole(self, version: ModelVersion) -> bool:
        try:
            self.load(version, read_manifest if CHECKSUM in version.tags else read_bundle)
        except DamagedModel as error:
            log.warning("%s", error)
            return False
        return True


def all_pages(search: Callable[..., Any]) -> Iterator[Any]:
    yield from (page := search())
    while page.token:
        yield from (page := search(page_token=page.token))


def is_ours(tagged: ModelVersion | RunData) -> bool:
    return {"key", "trial", "as_of"} <= tagged.tags.keys()


def logged_value(text: str) -> Any:
    """MLflow keeps every parameter as text."""
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError:
        return text


def has_defended(champion: ModelVersion | None, winner: ModelVersion) -> bool:
    """The contest was won by the champion's own entry, on the inputs that it already had."""
    return champion is not None and all(
        winner.tags[tag] == champion.tags[tag] for tag in ("key", "candidate")
    )


def may_replace(version: ModelVersion, champion: ModelVersion) -> bool:
    """An earlier date never does, nor does a weekly rerun undo a trial that beat it on the same data."""
    was_beaten = version.tags["key"] == champion.tags["key"] and champion.tags["trial"] != "weekly"
    return version.tags["as_of"] >= champion.tags["as_of"] and not (
        was_beaten and version.tags["trial"] == "weekly"
    )
