"""The paper's model: a small network scores each visit, and a farm's visits add up day by day."""

from typing import Self

import numpy as np
import pandas as pd
import torch
from pydantic import BaseModel
from torch import nn

from models.errors import TocsinError
from models.farm.exposure import purpose_positions
from models.farm.hazard import Prior
from models.farm.links import ANIMALS, FORWARD
from models.farm.situation import HORIZON, Epidemic, Situation
from models.farm.traits import Traits
from models.threads import one_torch_thread

LAYERS, UNITS, DAYS = 3, 10, 22
MOST_VISITS, FEWEST_OUTBREAKS = 30_000, 5
LEARNING_RATE, WEIGHT_DECAY = 0.01, 1e-4


class Network(BaseModel):
    """`elsewhere` is the risk of a farm that no vehicle links to a case, of which the paper says nothing."""

    traits: Traits
    purposes: list[str]
    means: list[float] = []
    spreads: list[float] = []
    weights: list[float] = []
    elsewhere: float = 0

    @classmethod
    def fit(cls, epidemic: Epidemic, today: int) -> Self:
        prior, options = Prior.fit(epidemic, today), epidemic.options
        model, rows, labels, weights, unlinked = (
            cls(traits=prior.traits, purposes=prior.purposes),
            [],
            [],
            [],
            np.array([0.5, 1.0]),
        )
        for lesson in (each for each in epidemic.lessons(today) if each.length == HORIZON):
            visits = onward_visits(lesson.situation)
            rows.append(model.inputs(lesson.situation, visits))
            labels.append(lesson.outcomes[visits["row"]])
            weights.append(lesson.weights[visits["row"]])
            others = np.delete(np.arange(len(lesson.outcomes)), visits["row"].unique())
            unlinked += lesson.outcomes[others].sum(), lesson.weights[others].sum()
        if sum(map(np.sum, labels)) < FEWEST_OUTBREAKS:
            raise TocsinError("The paper's network needs vehicle visits that were followed by outbreaks.")
        chosen = np.random.default_rng(options.seed).permutation(sum(map(len, labels)))[:MOST_VISITS]
        seen, wanted, counts = (np.concatenate(each)[chosen] for each in (rows, labels, weights))
        means, spreads = seen.mean(0), seen.std(0) + 1e-3
        # Two of a contest's three held-out weeks were in the last contest too.
        trained = epidemic.fits.run(
            train, (seen - means) / spreads, wanted, counts, epochs=options.network_epochs, seed=options.seed
        )
        learned = {"means": means.tolist(), "spreads": spreads.tolist(), "weights": trained.tolist()}
        return model.model_copy(update=learned | {"elsewhere": unlinked[0] / unlinked[1]})

    def inputs(self, situation: Situation, visits: pd.DataFrame) -> np.ndarray:
        """The interval from visit to outbreak is to the source's, since the receiver's is the answer."""
        country, sources = situation.country, visits["farm"].to_numpy()
        frequency = visits.groupby(["vehicle", "other"])["time"].transform("size")
        return np.column_stack(
            [
                self.traits.of_farms(situation)[visits["row"]],
                self.traits.at(country, sources, np.ones(len(sources))),
                np.nan_to_num(country.points[visits["other"]] - np.nanmean(country.points, axis=0)),
                np.eye(len(self.purposes) + 1)[purpose_positions(visits, self.purposes)],
                np.log1p([frequency, visits.groupby("vehicle")["time"].transform("size"), visits["stops"]]).T,
                visits["stops"] > 0,
                np.log1p(visits["other_time"] - visits["time"]),
                visits["outbreak"] - visits["time"],
                situation.day - visits["other_time"],
            ]
        ).astype(np.float32)

    def risks(self, situation: Situation) -> np.ndarray:
        visits = onward_visits(situation)
        network = untrained(len(self.means))
        nn.utils.vector_to_parameters(torch.tensor(self.weights), network.parameters())
        with one_torch_thread(), torch.inference_mode():
            seen = torch.tensor(
                (self.inputs(situation, visits) - self.means) / self.spreads, dtype=torch.float32
            )
            visits = visits.assign(
                risk=network(seen)[:, 0].sigmoid().numpy(), day=np.floor(visits["other_time"])
            )
        risks = np.full(len(situation.farms), self.elsewhere)
        for _, own in visits.groupby("day"):
            worst = own.groupby("row")["risk"].max()
            risks[worst.index] += (1 - risks[worst.index]) * worst
        return risks


def onward_visits(situation: Situation) -> pd.DataFrame:
    links = situation.links
    is_recent = links["other_time"] >= situation.day + 1 - DAYS
    return links[(links["direction"] == FORWARD) & (links["purpose"] != ANIMALS) & is_recent]


def untrained(inputs: int) -> nn.Sequential:
    hidden = [
        layer for width in [inputs, *[UNITS] * (LAYERS - 1)] for layer in (nn.Linear(width, UNITS), nn.Tanh())
    ]
    return nn.Sequential(*hidden, nn.Linear(UNITS, 1))


def train(rows: np.ndarray, labels: np.ndarray, counts: np.ndarray, epochs: int, seed: int) -> np.ndarray:
    seen, wanted, weights = (
        torch.tensor(each, dtype=torch.float32) for each in (rows, labels, counts / counts.mean())
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = untrained(rows.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    with one_torch_thread():
        for _ in range(epochs):
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(network(seen)[:, 0], wanted, weights).backward()
            optimiser.step()
    return nn.utils.parameters_to_vector(network.parameters()).detach().numpy()
