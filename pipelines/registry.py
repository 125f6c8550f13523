"""Retrain, compare, register and promote: the path into MLflow that every product takes."""

import ast
import datetime as dt
import logging
import math
import tempfile
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

import mlflow
from filelock import FileLock
from mlflow.entities.model_registry import ModelVersion

from models.errors import TocsinError
from pipelines.contest import Candidate, Contest, Entry, Options, named_entry
from pipelines.home import Home

log = logging.getLogger(__name__)

CHAMPION = "champion"
DESCRIPTION = "mlflow.note.content"
EXPERIMENT_NOTE = (
    "Each parent run is one retrain. Open it (+) to see the methods compared, all scored on the same "
    "held-out rows. The `verdict` tag says why each won or lost; the winner is refitted and registered."
)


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
        self.lock = FileLock(home.path / "registry.lock", is_singleton=True)
        with self.lock:  # The first client creates MLflow's tables.
            self.client = mlflow.MlflowClient()

    def retrain(self, retrain: Retrain, hold_contest: Callable[[], Contest]) -> ModelVersion:
        """Return the winner's version. A repeat finds the earlier one, and adds nothing."""
        same = f"tags.key = '{retrain.key}' AND tags.trial = '{retrain.trial}'"
        with FileLock(self.home.path / f"{retrain.model}.lock"):
            if earlier := self.client.search_model_versions(f"name = '{retrain.model}' AND {same}"):
                log.info("Nothing has changed since %s version %s", retrain.model, earlier[0].version)
                return earlier[0]
            experiment = self.experiment(retrain.model)
            for killed in self.client.search_runs([experiment], f"{same} AND attributes.status = 'RUNNING'"):
                self.client.set_terminated(killed.info.run_id, "KILLED")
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
        shared = {"data_digest": retrain.data_digest, "held_out": contest.held_out}
        shared |= {"walkover": contest.walkover} if contest.walkover else {}
        name = f"{retrain.as_of} {winner.name}" + ("" if retrain.trial == "weekly" else ", a trial")
        with mlflow.start_run(experiment_id=experiment, run_name=self.home.label(name), tags=tags) as parent:
            self.describe(contest, winner, shared, contest.figures)
            for candidate in contest.candidates:
                log.info("%s. %s", candidate.name, contest.verdict(candidate))
                name = self.home.label(candidate.name)
                with mlflow.start_run(
                    experiment_id=experiment, run_name=name, nested=True, tags=tags
                ) as child:
                    self.describe(contest, candidate, shared, candidate.figures)
                if candidate.failure:
                    self.client.set_terminated(child.info.run_id, "FAILED")
            source = self.log_model(winner)
        if not self.client.search_registered_models(f"name = '{retrain.model}'"):
            self.client.create_registered_model(retrain.model, description=self.home.label(retrain.model))
        # One call that carries the key: a task killed at any point leaves a whole version or none.
        return self.client.create_model_version(
            retrain.model,
            source.model_uri,
            parent.info.run_id,
            tags=tags | {"method": winner.method, "candidate": winner.name},
            description=self.home.label(f"{winner.name}. {contest.verdict(winner)}"),
            model_id=source.model_id,
        )

    def describe(self, contest: Contest, candidate: Candidate, shared: dict[str, str], figures: Any) -> None:
        verdict = contest.verdict(candidate)
        mlflow.set_tags({"verdict": verdict, DESCRIPTION: f"{verdict} Held out: {contest.held_out}."})
        mlflow.log_params({"method": candidate.method, **candidate.params, **shared})
        metrics = {**candidate.metrics, f"baseline_{contest.metric}": contest.score(contest.baseline)}
        log_results(metrics, figures)
        for name, table in candidate.tables.items():
            mlflow.log_text(table.to_csv(index=False), f"{name}.csv")

    def log_model(self, winner: Candidate) -> Any:
        assert winner.save is not None
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "bundle"
            folder.mkdir()
            winner.save(folder)
            return mlflow.pyfunc.log_model(
                name=winner.method,
                loader_module="pipelines.serving",
                data_path=str(folder),
                # Tocsin itself is left out: on a public index its name could be anyone's package.
                pip_requirements=[f"{name}=={installed_version(name)}" for name in ("mlflow", "pandas")],
            )

    def promote(self, version: ModelVersion) -> bool:
        """Give a contest's winner the alias, and return whether it holds it now."""
        with self.lock:
            champion = self.champion(version.name)
            if champion is not None and not may_replace(version, champion):
                return False
            self.crown(version)
        return True

    def crown(self, version: ModelVersion) -> None:
        self.client.set_registered_model_alias(version.name, CHAMPION, version.version)
        log.info("Champion: %s version %s, %s", version.name, version.version, version.description)

    def champions(self) -> list[ModelVersion]:
        models = self.client.search_registered_models()
        return [
            self.version(model.name, model.aliases[CHAMPION]) for model in models if CHAMPION in model.aliases
        ]

    def champion(self, model: str) -> ModelVersion | None:
        return next((version for version in self.champions() if version.name == model), None)

    def version(self, model: str, number: int) -> ModelVersion:
        return self.client.get_model_version(model, str(number))

    def params(self, version: ModelVersion) -> dict[str, str]:
        return self.client.get_run(version.run_id).data.params

    def champion_entry(
        self, champion: ModelVersion, settings: Options, rules: Collection[str]
    ) -> Entry[Options]:
        """The champion defends its place with its own settings, under today's rules."""
        params = self.params(champion)
        names = (name for name in type(settings).model_fields if name in params and name not in rules)
        own = {name: logged_value(params[name]) for name in names}
        return named_entry(champion.tags["method"], settings.model_copy(update=own), settings)

    def folder(self, version: ModelVersion) -> Path:
        """Return the folder that the winner saved, for a caller that needs only a part of it."""
        whole = mlflow.artifacts.download_artifacts(f"models:/{version.name}/{version.version}")
        return Path(whole, "data", "bundle")

    def load(self, version: ModelVersion) -> Any:
        return mlflow.pyfunc.load_model(f"models:/{version.name}/{version.version}")


def logged_value(text: str) -> Any:
    """MLflow keeps every parameter as text."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def log_results(metrics: Mapping[str, float], figures: Mapping[str, Any]) -> None:
    """Add to the active run."""
    mlflow.log_metrics({name: value for name, value in metrics.items() if math.isfinite(value)})
    for name, figure in figures.items():
        mlflow.log_figure(figure, f"{name}.png")


def has_defended(champion: ModelVersion | None, winner: ModelVersion) -> bool:
    """The contest was won by the champion's own entry, on the inputs that it already had."""
    return champion is not None and all(
        winner.tags[tag] == champion.tags[tag] for tag in ("key", "candidate")
    )


def may_replace(version: ModelVersion, champion: ModelVersion) -> bool:
    """An earlier date never does, nor does a weekly rerun undo a trial that beat it on the same data."""
    was_beaten = version.tags["key"] == champion.tags.get("key") and champion.tags["trial"] != "weekly"
    return version.tags["as_of"] >= champion.tags.get("as_of", "") and not (
        was_beaten and version.tags["trial"] == "weekly"
    )
