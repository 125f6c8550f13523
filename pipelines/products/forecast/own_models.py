"""Model classes that users keep in modules of their own, and name in `forecast.own_models`."""

import importlib.util
import inspect
import sys
from pathlib import Path

from models.errors import TocsinError
from models.fit_cache import FitCache
from models.forecast import MODELS, is_address
from models.forecast.base import Model
from models.forecast.options import ForecastOptions
from pipelines.digests import digest_of
from pipelines.home import Home


def own_models(home: Home) -> dict[str, str]:
    """Each one's `module:Class`. From here on, modules in the home's folder can be imported."""
    addresses = dict(home.settings.forecast.own_models)
    # Last on the path, so that no file in the home can stand in for a library.
    if addresses and str(home.path) not in sys.path:
        sys.path.append(str(home.path))
    return addresses


def require_loadable(address: str, options: ForecastOptions) -> None:
    """Turn whatever goes wrong in someone's module into a message. Built-in names pass."""
    if not is_address(address):
        return
    try:
        kind = MODELS[address]
        if not (inspect.isclass(kind) and issubclass(kind, Model)):
            raise TypeError("it is not a subclass of models.forecast.base.Model")
        kind(options, FitCache({}))
    except (Exception, SystemExit) as error:
        raise TocsinError(f"Cannot load {address}: {type(error).__name__}: {error}") from error


def own_code_version(home: Home) -> str:
    """Covers each model's module or whole package, and the home's other modules. Runs none of them."""
    files: set[Path] = set()
    for address in own_models(home).values():
        spec = importlib.util.find_spec(address.partition(":")[0].partition(".")[0])
        if spec and spec.submodule_search_locations:
            files.update(*(Path(folder).rglob("*.py") for folder in spec.submodule_search_locations))
        elif spec and spec.origin:
            files.add(Path(spec.origin))
        files.update(home.path.glob("*.py"))
    return digest_of(*(path.read_bytes() for path in sorted(files) if path.is_file()))
