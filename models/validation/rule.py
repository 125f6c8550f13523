"""The scorer that needs no reviews."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from models.validation.options import ValidationOptions

ACCEPTED, LEAST_SUITABILITY = 0.8, 0.2
STATEMENT = (
    f"Default rule: a report scores {ACCEPTED} unless it is outside the known extent or its suitability is "
    f"under {LEAST_SUITABILITY}, when it waits for a reviewer."
)


class DefaultRule(BaseModel):
    @classmethod
    def fit(cls, reviewed: pd.DataFrame, options: ValidationOptions) -> Self:
        return cls()

    def scores(self, reports: pd.DataFrame) -> np.ndarray:
        """Until there is a map nothing is surprising, or the first one could never be made.

        `after_map`, if given, tells a report that is off the map from one that came before any.
        """
        is_surprising = (reports["distance_km"] > 0) | (reports["suitability"] < LEAST_SUITABILITY)
        is_after_map = reports["suitability"].notna() | reports.get("after_map", False)
        return np.where(is_surprising & is_after_map, np.nan, ACCEPTED)
