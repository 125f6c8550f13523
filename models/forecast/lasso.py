"""L1-penalised regression of the series' logarithm."""

import numpy as np

from models.forecast.regression import Design, Regression


class Lasso(Regression):
    def predict_change(self, design: Design) -> np.ndarray:
        return self.fits.run(_fit, design.features, design.changes, penalty=self.options.lasso_penalty)


def _fit(features: np.ndarray, changes: np.ndarray, penalty: float) -> np.ndarray:
    from sklearn import linear_model

    predicted = []
    for change in changes.T:
        known = ~np.isnan(change)
        model = linear_model.Lasso(alpha=penalty * (change[known].std() or 1.0))
        predicted.append(model.fit(features[known], change[known]).predict(features[-1:])[0])
    return np.array(predicted)
