"""The registered farm model. It holds weights alone, since anyone who can see MLflow can read it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd

from models.errors import TocsinError
from models.farm.country import Country, Records, day_number
from models.farm.methods import FarmModel, model_class
from models.farm.options import FarmOptions
from models.farm.ranking import ranked_farms
from models.farm.situation import Epidemic
from pipelines.serving import write_manifest

NEEDED = {"as_of", "farms", "cases"}


@dataclass(frozen=True)
class FarmBundle:
    method: str
    options: FarmOptions
    model: FarmModel

    def predict(self, model_input: Mapping[str, Any]) -> pd.DataFrame:
        """Take `as_of`, and frames under the names of the fields of `Records`."""
        kinds = [field.name for field in fields(Records)]
        if not NEEDED <= set(model_input) <= {"as_of", *kinds}:
            raise TocsinError(
                f"The model takes a dict of as_of, farms, cases and any of: {', '.join(kinds[2:])}."
            )
        records = Records(**{kind: model_input[kind] for kind in kinds if kind in model_input})
        day = day_number(pd.Timestamp(model_input["as_of"]).date())
        return ranked_farms(self.model, Epidemic(Country.of(records), self.options), day)

    def write(self, folder: Path) -> None:
        write_manifest(folder, "farms")
        (folder / "method.txt").write_text(self.method)
        for name, part in ("options", self.options), ("model", self.model):
            (folder / f"{name}.json").write_text(part.model_dump_json(), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> FarmBundle:
        method = (folder / "method.txt").read_text()
        return cls(
            method,
            FarmOptions.model_validate_json((folder / "options.json").read_bytes()),
            model_class(method).model_validate_json((folder / "model.json").read_bytes()),
        )
