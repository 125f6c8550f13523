"""Poisson regression with a log link."""

import numpy as np

from models.forecast.regression import Design, Regression

ROWS_PER_COEFFICIENT = 8


class PoissonGlm(Regression):
    def predict_change(self, design: Design) -> np.ndarray:
        arrays = design.lags, design.signals, design.level, design.changes
        return self.fits.run(_fit, *arrays, components=self.options.glm_components)


def _fit(
    lags: np.ndarray, signals: np.ndarray, level: np.ndarray, changes: np.ndarray, components: int
) -> np.ndarray:
    from statsmodels.genmod.families import Poisson
    from statsmodels.genmod.generalized_linear_model import GLM

    # An unpenalised fit has no unique solution with a coefficient for each of a hundred covariates.
    directions, sizes, _ = np.linalg.svd(signals, full_matrices=False)
    leading = (directions * sizes)[:, sizes > 1e-6][:, :components]
    columns = np.column_stack([np.ones(len(level)), lags, leading])[:, : len(level) // ROWS_PER_COEFFICIENT]
    offset = level - level.mean()
    predicted = []
    for change in changes.T:
        known = ~np.isnan(change)
        model = GLM(np.exp(offset + change)[known], columns[known], Poisson(), offset=offset[known])
        predicted.append(columns[-1] @ model.fit().params)
    return np.array(predicted)
