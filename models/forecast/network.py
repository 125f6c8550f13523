"""The feed-forward network, with one output for each horizon."""

import numpy as np

from models.forecast.regression import Design, Regression
from models.threads import one_torch_thread

HIDDEN = 50, 100


class Network(Regression):
    def predict_change(self, design: Design) -> np.ndarray:
        return self.fits.run(
            _fit,
            design.features,
            design.changes,
            epochs=self.options.network_epochs,
            learning_rate=self.options.network_learning_rate,
            weight_decay=self.options.network_weight_decay,
            seed=self.options.seed,
        )


def _fit(
    features: np.ndarray,
    changes: np.ndarray,
    epochs: int,
    learning_rate: float,
    weight_decay: float,
    seed: int,
) -> np.ndarray:
    import torch
    from torch import nn

    centre, scale = np.nanmean(changes, axis=0), np.nanstd(changes, axis=0) + 1e-9
    inputs = torch.tensor(features, dtype=torch.float32)
    targets = torch.tensor(np.nan_to_num((changes - centre) / scale), dtype=torch.float32)
    known = torch.tensor(~np.isnan(changes))
    with one_torch_thread():
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            network = nn.Sequential(
                nn.Linear(features.shape[1], HIDDEN[0]),
                nn.ReLU(),
                nn.Linear(*HIDDEN),
                nn.ReLU(),
                nn.Linear(HIDDEN[1], changes.shape[1]),
            )
        optimiser = torch.optim.Adam(
            network.parameters(), learning_rate, weight_decay=weight_decay, fused=True
        )
        for _ in range(epochs):
            optimiser.zero_grad()
            ((network(inputs) - targets) * known).square().mean().backward()
            optimiser.step()
        return centre + scale * network(inputs[-1]).detach().numpy()
