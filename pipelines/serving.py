"""The one pyfunc wrapper. A model version is a folder of data that Tocsin's installed code interprets."""

import json
import pkgutil
from pathlib import Path
from typing import Any

from models.errors import TocsinError

FORMAT = 1
PREDICTORS = {
    "forecast": "pipelines.products.forecast.bundle:ForecastBundle",
    "news": "pipelines.products.events.bundle:NewsBundle",
    "validation": "pipelines.products.maps.bundles:ScorerBundle",
    "niche": "pipelines.products.maps.bundles:NicheBundle",
    "farms": "pipelines.products.farms.bundle:FarmBundle",
}


def write_manifest(folder: Path, kind: str) -> None:
    (folder / "manifest.json").write_text(json.dumps({"format": FORMAT, "kind": kind}))


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / "manifest.json").read_text())
    if manifest["format"] > FORMAT:
        raise TocsinError("This model was registered by a newer Tocsin. Upgrade Tocsin to load it.")
    return manifest


def read_bundle(folder: Path) -> Any:
    return pkgutil.resolve_name(PREDICTORS[read_manifest(folder)["kind"]]).read(folder)


def _load_pyfunc(data_path: str) -> Any:
    """MLflow calls this by name."""
    return read_bundle(Path(data_path))
