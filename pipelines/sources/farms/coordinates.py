"""Where farms are. Doubtful coordinates are flagged, and never swapped back silently."""

import numpy as np
import pandas as pd

from models.errors import TocsinError
from pipelines.sources.farms.sheet import Sheet

MOST_METRES = 4e7
# About 1,000 km. Nearer than that, a farm may really lie where another's mirror image does.
FAR_DEGREES, FAR_METRES = 10, 1e6


def read_coordinates(sheet: Sheet) -> dict[str, pd.Series]:
    """Return `lat, lon`, `x, y`, both or neither, as the file has them."""
    found: dict[str, pd.Series] = {}
    if "lat" in sheet or "lon" in sheet:
        found |= _pair(sheet, {"lat": 90, "lon": 180}, FAR_DEGREES)
        sheet.flag((found["lat"] == 0) & (found["lon"] == 0), "The coordinates 0, 0 are in the sea")
    if "x" in sheet or "y" in sheet:
        metres = _pair(sheet, {"x": MOST_METRES, "y": MOST_METRES}, FAR_METRES)
        values = pd.concat(metres).dropna()
        if not ((values.abs() <= 180).all() and (values % 1 != 0).any()):
            found |= metres
        elif not found:
            raise TocsinError(
                f"{sheet.table.name}: '{sheet.header('x')}' and '{sheet.header('y')}' are too small to be "
                "metres. If they are degrees, name them lon and lat."
            )
    return found


def _pair(sheet: Sheet, limits: dict[str, float], far: float) -> dict[str, pd.Series]:
    pair = {name: sheet.numbers(name) for name in limits}
    (first, second), (first_limit, second_limit) = pair.values(), limits.values()
    both = " and ".join(f"'{sheet.header(name)}'" for name in limits)
    sheet.flag(first.isna() != second.isna(), f"Only one of {both} is given")
    is_impossible = (first.abs() > first_limit) | (second.abs() > second_limit)
    fits_swapped = (second.abs() <= first_limit) & (first.abs() <= second_limit)
    sheet.flag(
        fits_swapped & (is_impossible | _is_mirrored(first, second, far)), f"{both} seem to be swapped"
    )
    sheet.flag(is_impossible, f"{both} are not a place on Earth")
    return pair


def _is_mirrored(first: pd.Series, second: pd.Series, far: float) -> pd.Series:
    """Far from the other farms as written, and among them if swapped."""
    middle = first.median(), second.median()
    as_written = np.hypot(first - middle[0], second - middle[1])
    return (as_written > far) & (np.hypot(second - middle[0], first - middle[1]) < as_written / 4)
