"""Keeps the result of every fit under a digest of its code, data and settings."""

import contextlib
import functools
import hashlib
import inspect
import io
import logging
import warnings
from collections.abc import Callable, MutableMapping
from pathlib import Path

import numpy as np

log = logging.getLogger(__name__)

Fit = Callable[..., np.ndarray]


class FitCache:
    def __init__(self, store: MutableMapping[str, bytes]) -> None:
        self._store = store
        self._results: dict[str, np.ndarray] = {}

    def run(self, fit: Fit, *arrays: np.ndarray, **settings: float) -> np.ndarray:
        """Return `fit(*arrays, **settings)`, which must depend on its arguments alone.

        A fit that raises is not kept, since its cause (memory, a broken install) may pass.
        """
        key = _key(fit, arrays, settings)
        if key not in self._results:
            result = self._stored(key)
            if result is None:
                # Hundreds of small fits warn about convergence; their forecasts are checked instead.
                with warnings.catch_warnings(action="ignore"):
                    result = np.array(fit(*arrays, **settings))
                self._keep(key, result)
            result.flags.writeable = False
            self._results[key] = result
        return self._results[key]

    def _stored(self, key: str) -> np.ndarray | None:
        """A damaged entry counts as a missing one."""
        with contextlib.suppress(KeyError, ValueError, EOFError, OSError):
            return np.load(io.BytesIO(self._store[key]), allow_pickle=False)
        return None

    def _keep(self, key: str, result: np.ndarray) -> None:
        buffer = io.BytesIO()
        np.save(buffer, result, allow_pickle=False)
        try:
            self._store[key] = buffer.getvalue()
        except OSError as error:  # A full disk must not pass for a failed model.
            log.warning("Could not keep a fit for next time: %s", error)


def _key(fit: Fit, arrays: tuple[np.ndarray, ...], settings: dict[str, float]) -> str:
    digest = hashlib.blake2b(_code_digest(fit), digest_size=20)
    digest.update(repr((sorted(settings.items()), [array.shape for array in arrays])).encode())
    for array in arrays:
        digest.update(array.astype(float).tobytes())
    return digest.hexdigest()


@functools.cache
def _code_digest(fit: Fit) -> bytes:
    """Covers the whole module, so that editing a model retires its old fits."""
    return hashlib.blake2b(fit.__qualname__.encode() + Path(inspect.getfile(fit)).read_bytes()).digest()
