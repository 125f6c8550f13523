"""The surge detector's false alarms on simulated steady counts, and how often it sees a rise.

Usage: python -m benchmarks.surges
"""

import numpy as np

from benchmarks.tables import print_table
from models.surges import WEEKS_NEEDED, surges

SERIES, RISE = 200_000, 4


def main() -> None:
    lots, rows = np.random.default_rng(0), []
    for mean in (0.5, 2, 10, 50):
        row = [str(mean)]
        for shape in (1e6, 2):  # Poisson, and as bursty as news.
            rates = lots.gamma(shape, mean / shape, (SERIES, WEEKS_NEEDED))
            row.append(f"{surges(lots.poisson(rates))[0].mean():.2%}")
        rates[:, -1] = RISE * mean
        rows.append([*row, f"{surges(lots.poisson(rates))[0].mean():.0%}"])
    print_table(
        ["Stories a week", "False alarms, steady", "False alarms, bursty", "A fourfold week seen"], rows
    )


if __name__ == "__main__":
    main()
