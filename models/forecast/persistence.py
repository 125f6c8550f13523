"""The baseline: nothing changes."""

import numpy as np

from models.forecast.base import PointModel, Week


class Persistence(PointModel):
    def predict(self, week: Week, location: str) -> np.ndarray:
        place = week.known.places[location]
        return np.full(len(place.steps), place.values[-1])
