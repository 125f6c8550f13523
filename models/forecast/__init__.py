"""Forecasts of a weekly series. This module stays light: a model is imported when it is first asked for."""

import pkgutil
from collections import UserDict

from models.errors import TocsinError

BASELINE = "persistence"
DEFAULT_MODEL = "ensemble"


class LazyClasses(UserDict):
    """Holds `module:Class` under each name, and gives out the class."""

    def __getitem__(self, name: str) -> type:
        return pkgutil.resolve_name(self.data[name])


MODELS = LazyClasses(
    persistence="models.forecast.persistence:Persistence",
    ensemble="models.forecast.ensemble.model:Ensemble",
    glm="models.forecast.glm:PoissonGlm",
    lasso="models.forecast.lasso:Lasso",
    arima="models.forecast.arima:Arima",
    fnn="models.forecast.network:Network",
    bma="models.forecast.bma:BayesianAverage",
)


def require_model(name: str) -> str:
    if name not in MODELS:
        raise TocsinError(f"There is no model called {name!r}. Choose among {', '.join(MODELS)}.")
    return name
