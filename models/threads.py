"""Keeping torch to one thread."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def one_torch_thread() -> Iterator[int]:
    """Torch's threads wait for each other at every step, which is ten times slower beside another task.

    Yields the number of threads that it would have used.
    """
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield threads
    finally:
        torch.set_num_threads(threads)
