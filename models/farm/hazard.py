"""The default model. Each route of infection adds to a farm's hazard, which its traits then scale.

All weights have priors, so with nothing to learn from the model is those priors.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize, minimize_scalar

from models.farm.exposure import contact_amounts, link_amounts, nearness, purpose_positions
from models.farm.links import ANIMALS
from models.farm.situation import DAYS_BETWEEN, HORIZON, Epidemic, Lesson, Situation
from models.farm.traits import Traits

MOST_PURPOSES = 12
# The median of each weight, and the spread of its logarithm. A fresh case 1 km away gives about 4% a week.
PRIORS = {
    "background": ([0.1], 1.5),  # Cases a week in the whole country, from wild birds or from abroad.
    "reach": ([0.04, 0.03, 0.005, 0.0004], 1.0),
    "age": ([1.0, 0.8, 0.4, 0.15, 0.05], 0.6),
    "route": ([0.02, 0.005, 0.0005, 0.003, 0.3, 0.05], 1.5),
    "crowding": ([0.85], 0.15),
}
PURPOSE_SPREAD, TRAIT_SPREAD = 0.8, 0.5
# Many cases nearby add less than their sum. The power applies around this hazard.
PIVOT = 0.02
# The shape of an epidemic changes slowly, and its pace within days, as controls take hold.
SHAPE_HALF_LIFE, LEVEL_HALF_LIFE, LEVEL_SPREAD = 20, 2, 1.0


class Exposures(NamedTuple):
    near: np.ndarray
    contacts: np.ndarray
    traits: np.ndarray
    share: np.ndarray


class Parts(NamedTuple):
    """Each farm's hazard by its cause, before `scale` is applied."""

    background: np.ndarray
    near: np.ndarray
    contacts: np.ndarray
    scale: np.ndarray

    @property
    def hazard(self) -> np.ndarray:
        return (self.background + self.near + self.contacts) * self.scale


class Prior(BaseModel):
    """The model before it has seen an outcome. `logs` are the logarithms of its weights."""

    traits: Traits
    purposes: list[str]
    logs: dict[str, list[float]]
    level: float = 1

    @classmethod
    def fit(cls, epidemic: Epidemic, today: int) -> Self:
        known = epidemic.links.query(f"confirmed <= {today} and other_time < {today + 1}")["purpose"]
        uses = known.astype(object).value_counts().drop(ANIMALS, errors="ignore").sort_index()
        purposes, traits = sorted(uses.nlargest(MOST_PURPOSES).index), Traits.of(epidemic.country)
        logs = {name: np.log(medians).tolist() for name, (medians, _) in PRIORS.items()}
        logs |= {"purpose": [0.0] * (len(purposes) + 1), "trait": [0.0] * len(traits.names)}
        return cls(traits=traits, purposes=purposes, logs=logs)

    def exposures(self, situation: Situation) -> Exposures:
        share = np.full(len(situation.farms), 1 / max(situation.country.is_farm.sum(), 1), np.float32)
        contacts = contact_amounts(situation, self.purposes)
        return Exposures(nearness(situation), contacts, self.traits.of_farms(situation), share)

    def parts(self, situation: Situation) -> Parts:
        logs = {name: np.array(own) for name, own in self.logs.items()}
        parts = parts_of(logs, self.exposures(situation))
        return parts._replace(scale=parts.scale * self.level)

    def risks(self, situation: Situation) -> np.ndarray:
        return -np.expm1(-self.parts(situation).hazard)

    def link_hazards(self, situation: Situation) -> np.ndarray:
        """What each of the situation's links adds to its farm's `contacts`."""
        links = situation.links
        by_purpose = np.exp(self.logs["purpose"])[purpose_positions(links, self.purposes)]
        return by_purpose * (link_amounts(links, situation.day) @ np.exp(self.logs["route"]))


class Hazard(Prior):
    @classmethod
    def fit(cls, epidemic: Epidemic, today: int) -> Self:
        model, lessons = super().fit(epidemic, today), list(epidemic.lessons(today))
        if not lessons:
            return model
        seen = Exposures(
            *map(np.concatenate, zip(*(model.exposures(each.situation) for each in lessons), strict=True))
        )
        shape, pace = Outcomes.of(lessons, SHAPE_HALF_LIFE), Outcomes.of(lessons, LEVEL_HALF_LIFE)
        spreads = {name: spread for name, (_, spread) in PRIORS.items()}
        spreads |= {"purpose": PURPOSE_SPREAD, "trait": TRAIT_SPREAD}
        start = np.concatenate(list(model.logs.values()))
        spread = np.concatenate([[spreads[name]] * len(own) for name, own in model.logs.items()])
        edges = np.cumsum([len(own) for own in model.logs.values()])[:-1]

        def logs_at(steps: np.ndarray) -> dict[str, np.ndarray]:
            return dict(zip(model.logs, np.split(start + spread * steps, edges), strict=True))

        def loss_and_gradient(steps: np.ndarray) -> tuple[float, np.ndarray]:
            logs = logs_at(steps)
            parts = parts_of(logs, seen)
            loss, slopes = shape.loss(parts.hazard)
            by_name = gradients(logs, seen, parts, slopes)
            return loss + steps @ steps / 2, spread * np.concatenate([by_name[name] for name in logs]) + steps

        found = minimize(
            loss_and_gradient,
            np.zeros(len(start)),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-8, 8)] * len(start),
            tol=1e-5,
        )
        logs = logs_at(found.x)
        level = pace.level(parts_of(logs, seen).hazard, LEVEL_SPREAD)
        return model.model_copy(
            update={"logs": {name: own.tolist() for name, own in logs.items()}, "level": level}
        )


class Outcomes(NamedTuple):
    """`weeks` is how much of a week each outcome covers."""

    is_case: np.ndarray
    weights: np.ndarray
    weeks: np.ndarray

    @classmethod
    def of(cls, lessons: Sequence[Lesson], half_life: float) -> Self:
        """Lessons overlap, so each counts for the part of a week that lies between them."""
        newest = min(lesson.age for lesson in lessons)
        fading = [0.5 ** ((lesson.age - newest) / half_life) * DAYS_BETWEEN / HORIZON for lesson in lessons]
        return cls(
            np.concatenate([lesson.outcomes for lesson in lessons]),
            np.concatenate([lesson.weights * fade for lesson, fade in zip(lessons, fading, strict=True)]),
            np.concatenate([np.full(len(lesson.outcomes), lesson.length / HORIZON) for lesson in lessons]),
        )

    def loss(self, hazard: np.ndarray) -> tuple[float, np.ndarray]:
        """Return minus the log likelihood, and its slope by each hazard."""
        losses, slopes = hazard * self.weeks, np.ones(len(hazard))
        own = losses[self.is_case].clip(1e-12, 500)
        losses[self.is_case], slopes[self.is_case] = -np.log(-np.expm1(-own)), -1 / np.expm1(own)
        return float(self.weights @ losses), self.weights * self.weeks * slopes

    def level(self, hazard: np.ndarray, spread: float) -> float:
        """The factor on every hazard that fits best."""
        found = minimize_scalar(
            lambda log: self.loss(hazard * np.exp(log))[0] + (log / spread) ** 2 / 2, bounds=(-8, 8)
        )
        return float(np.exp(found.x))


def weighted(amounts: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the amounts with a row for each farm, and the weight of each column."""
    weights = np.exp(first[:, None] + second).astype(np.float32)
    return amounts.reshape(len(amounts), weights.size), weights


def parts_of(logs: dict[str, np.ndarray], seen: Exposures) -> Parts:
    near, by_place = weighted(seen.near, logs["reach"], logs["age"])
    contacts, by_route = weighted(seen.contacts, logs["purpose"], logs["route"])
    return Parts(
        np.exp(logs["background"]) * seen.share,
        PIVOT * (near @ by_place.ravel() / PIVOT + 1e-12) ** np.exp(logs["crowding"]),
        contacts @ by_route.ravel(),
        np.exp(seen.traits @ logs["trait"].astype(np.float32)),
    )


def gradients(
    logs: dict[str, np.ndarray], seen: Exposures, parts: Parts, slopes: np.ndarray
) -> dict[str, np.ndarray]:
    near, by_place = weighted(seen.near, logs["reach"], logs["age"])
    contacts, by_route = weighted(seen.contacts, logs["purpose"], logs["route"])
    scaled, power = slopes * parts.scale, np.exp(logs["crowding"])
    crowd = near @ by_place.ravel() + 1e-12 * PIVOT
    places = ((scaled * power * parts.near / crowd).astype(np.float32) @ near).reshape(
        by_place.shape
    ) * by_place
    routes = (scaled.astype(np.float32) @ contacts).reshape(by_route.shape) * by_route
    return {
        "background": np.array([scaled @ parts.background]),
        "reach": places.sum(1),
        "age": places.sum(0),
        "crowding": power * (scaled @ (parts.near * np.log(crowd / PIVOT))),
        "purpose": routes.sum(1),
        "route": routes.sum(0),
        "trait": (slopes * parts.hazard).astype(np.float32) @ seen.traits,
    }
