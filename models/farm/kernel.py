"""The usual yardstick: risk from the distance to recent cases alone."""

from typing import Self

import numpy as np
from pydantic import BaseModel

from models.farm.hazard import SHAPE_HALF_LIFE, Outcomes
from models.farm.situation import Epidemic, Situation

# The shape that Boender et al. (2007) found for avian influenza in the Netherlands.
REACH_KM, POWER = 1.9, 2.1
INFECTIOUS_DAYS = 14
USUAL_HEIGHT, BACKGROUND = 0.03, 1e-5


class Kernel(BaseModel):
    level: float = 1

    @classmethod
    def fit(cls, epidemic: Epidemic, today: int) -> Self:
        if not (lessons := list(epidemic.lessons(today))):
            return cls()
        hazards = np.concatenate([hazard(lesson.situation) for lesson in lessons])
        return cls(level=Outcomes.of(lessons, SHAPE_HALF_LIFE).level(hazards, 2))

    def risks(self, situation: Situation) -> np.ndarray:
        return -np.expm1(-self.level * hazard(situation))


def hazard(situation: Situation) -> np.ndarray:
    is_infectious = (situation.cases["age"] < INFECTIOUS_DAYS).to_numpy()
    sums = [(1 / (1 + (km[:, is_infectious] / REACH_KM) ** POWER)).sum(1) for km in situation.distances()]
    return USUAL_HEIGHT * np.concatenate(sums).astype(float) + BACKGROUND
