"""Forecasts of a weekly series. This module stays light: a model is imported when it is first asked for."""

import pkgutil
from collections import UserDict
from collections.abc import Collection

from models.errors import TocsinError

BASELINE = "persistence"
DEFAULT_MODEL = "ensemble"
PLACE_BY_PLACE = ("glm", "lasso", "arima", "fnn", "bma")
"""The challengers whose time grows with the number of places."""


class LazyClasses(UserDict):
    """Holds `module:Class` under each name, and gives out the class. Any other class goes by that address."""

    def __getitem__(self, name: str) -> type:
        return pkgutil.resolve_name(name if is_address(name) else self.data[name])


def is_address(name: str) -> bool:
    return ":" in name


MODELS = LazyClasses(
    persistence="models.forecast.persistence:Persistence",
    ensemble="models.forecast.ensemble.model:Ensemble",
    glm="models.forecast.glm:PoissonGlm",
    lasso="models.forecast.lasso:Lasso",
    arima="models.forecast.arima:Arima",
    fnn="models.forecast.network:Network",
    bma="models.forecast.bma:BayesianAverage",
)


def require_model(name: str, own: Collection[str] | None = None) -> str:
    """Given the names of a user's `own` models, a bare address will not do: no key would cover it."""
    if name not in MODELS and not (is_address(name) if own is None else name in own):
        raise TocsinError(
            f"There is no model called {name!r}. Choose among {', '.join([*MODELS, *(own or ())])}."
        )
    return name
