"""A surge in weekly counts, by the CDC's EARS C2 with a Poisson floor."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BASELINE_WEEKS, GUARD_WEEKS = 8, 1
WEEKS_NEEDED = BASELINE_WEEKS + GUARD_WEEKS + 1
DEVIATIONS = 3
# One story that a few papers follow up is no surge.
FEWEST = 5


def surges(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Series are rows. From week `WEEKS_NEEDED` on, return whether each is a surge, and the usual count."""
    baselines = sliding_window_view(counts[:, : -1 - GUARD_WEEKS], BASELINE_WEEKS, axis=1)
    usual, latest = baselines.mean(2), counts[:, WEEKS_NEEDED - 1 :]
    # Eight weeks can be steadier than chance, and then anything would pass.
    spread = np.maximum(baselines.std(2, ddof=1), np.sqrt(usual + 1))
    return (latest >= FEWEST) & (latest > usual + DEVIATIONS * spread), usual
