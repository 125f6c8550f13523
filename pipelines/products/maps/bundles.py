"""The registered models of a disease: its report scorer and its niche model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from models.errors import TocsinError
from models.niche.ensemble import Ensemble
from models.validation.scorers import SCORERS, Scorer
from pipelines.serving import write_manifest
from pipelines.sources.rasters import read_map


def require_columns(model_input: pd.DataFrame, *names: str) -> pd.DataFrame:
    table = pd.DataFrame(model_input)
    if lacking := [name for name in names if name not in table]:
        raise TocsinError(f"The model needs the columns: {', '.join(lacking)}.")
    return table


@dataclass(frozen=True)
class ScorerBundle:
    method: str
    scorer: Scorer

    def predict(self, model_input: pd.DataFrame) -> pd.DataFrame:
        """Take `feed, suitability, distance_km` and perhaps `nearest_km`. A null `score` is for reviewers."""
        reports = require_columns(model_input, "feed", "suitability", "distance_km")
        reports = reports.assign(nearest_km=reports.get("nearest_km", np.nan))
        return pd.DataFrame({"score": self.scorer.scores(reports)}, reports.index)

    def write(self, folder: Path) -> None:
        write_manifest(folder, "validation")
        (folder / "method.txt").write_text(self.method)
        (folder / "scorer.json").write_text(self.scorer.model_dump_json(), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> ScorerBundle:
        method = (folder / "method.txt").read_text()
        return cls(method, SCORERS[method].model_validate_json((folder / "scorer.json").read_bytes()))


class Findings(BaseModel):
    """An AUC is None where the reports are too close together to hold any out."""

    block_auc: float | None = None
    population_auc: float | None = None
    influence: list[dict] = []
    effects: list[dict] = []


@dataclass(frozen=True)
class NicheBundle:
    ensemble: Ensemble
    findings: Findings
    geotiff: bytes

    def predict(self, model_input: pd.DataFrame) -> pd.DataFrame:
        """Take `longitude, latitude` and read the map there; or, given covariates too, ask the trees."""
        points = require_columns(model_input, "longitude", "latitude")
        x, y = points["longitude"].to_numpy(float), points["latitude"].to_numpy(float)
        if points.columns.isin(self.ensemble.covariates).any():
            return self.ensemble.predict(require_columns(points, *self.ensemble.covariates), x, y)
        grid, bands = read_map(self.geotiff)
        values = np.column_stack([grid.sample(band, x, y) for band in bands])
        return pd.DataFrame(values, points.index, ["suitability", "uncertainty"])

    def write(self, folder: Path) -> None:
        write_manifest(folder, "niche")
        for name, part in ("ensemble", self.ensemble), ("findings", self.findings):
            (folder / f"{name}.json").write_text(part.model_dump_json(), encoding="utf-8")
        (folder / "map.tif").write_bytes(self.geotiff)

    @classmethod
    def read(cls, folder: Path) -> NicheBundle:
        return cls(
            Ensemble.model_validate_json((folder / "ensemble.json").read_bytes()),
            Findings.model_validate_json((folder / "findings.json").read_bytes()),
            (folder / "map.tif").read_bytes(),
        )
