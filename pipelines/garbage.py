"""Python's collector of cycles, set for processes that end with their command or task."""

import atexit
import gc
import sys
from functools import cache


@cache
def collect_garbage_seldom() -> None:
    """The libraries and the gazetteer are millions of lasting objects, and each full collection walks all."""
    gc.set_threshold(100_000, 20, 100)
    atexit.register(spare_last_collections)


def spare_last_collections() -> None:
    """Python collects several times more as it shuts down. triton needs those, or it lists leaks."""
    if "triton" not in sys.modules:
        gc.freeze()
