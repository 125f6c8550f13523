"""A contest as MLflow shows it: a parent run, a child for each candidate, and the winner's files."""

import logging
import math
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

import mlflow

from pipelines.contest import Candidate, Contest
from pipelines.digests import folder_digest
from pipelines.home import Home

log = logging.getLogger(__name__)

DESCRIPTION = "mlflow.note.content"


@dataclass(frozen=True)
class Logged:
    run_id: str
    model_uri: str
    model_id: str
    checksum: str


def log_contest(
    home: Home, experiment: str, title: str, contest: Contest, tags: dict[str, str], data_digest: str
) -> Logged:
    shared = {"data_digest": data_digest, "held_out": contest.held_out}
    shared |= {"walkover": contest.walkover} if contest.walkover else {}
    with mlflow.start_run(experiment_id=experiment, run_name=home.label(title), tags=tags) as parent:
        describe(contest, contest.winner, shared, contest.figures)
        for candidate in contest.candidates:
            log.info("%s. %s", candidate.name, contest.verdict(candidate))
            name = home.label(candidate.name)
            with mlflow.start_run(experiment_id=experiment, run_name=name, nested=True, tags=tags) as child:
                describe(contest, candidate, shared, candidate.figures)
            if candidate.failure:
                mlflow.MlflowClient().set_terminated(child.info.run_id, "FAILED")
        return log_model(parent.info.run_id, contest.winner)


def describe(contest: Contest, candidate: Candidate, shared: dict[str, str], figures: Any) -> None:
    verdict = contest.verdict(candidate)
    mlflow.set_tags({"verdict": verdict, DESCRIPTION: f"{verdict} Held out: {contest.held_out}."})
    mlflow.log_params({"method": candidate.method, **candidate.params, **shared})
    metrics = {**candidate.metrics, f"baseline_{contest.metric}": contest.score(contest.baseline)}
    log_results(metrics, figures)
    for name, table in candidate.tables.items():
        mlflow.log_text(table.to_csv(index=False), f"{name}.csv")


def log_model(run_id: str, winner: Candidate) -> Logged:
    assert winner.save is not None
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "bundle"
        folder.mkdir()
        winner.save(folder)
        model = mlflow.pyfunc.log_model(
            name=winner.method,
            loader_module="pipelines.serving",
            data_path=str(folder),
            # Tocsin itself is left out: on a public index its name could be anyone's package.
            pip_requirements=[f"{name}=={installed_version(name)}" for name in ("mlflow", "pandas")],
        )
        return Logged(run_id, model.model_uri, model.model_id, folder_digest(folder))


def log_results(metrics: Mapping[str, float], figures: Mapping[str, Any]) -> None:
    """Add to the active run."""
    mlflow.log_metrics({name: value for name, value in metrics.items() if math.isfinite(value)})
    for name, figure in figures.items():
        mlflow.log_figure(figure, f"{name}.png")
