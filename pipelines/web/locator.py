"""A small map around one report, as shapes for a template to draw."""

import math
from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate

from models.geography.borders import KM_IN_A_DEGREE, world

WIDTH, HEIGHT = 480, 360
HALF_HEIGHT_DEGREES = 11
SCALE_KM = 500
SMALLEST_NAMED = 2500


def locator(longitude: float, latitude: float) -> dict[str, Any]:
    """The report is at the centre. Lengths are in pixels."""
    per_degree = HEIGHT / 2 / HALF_HEIGHT_DEGREES * np.array([max(math.cos(math.radians(latitude)), 0.2), -1])
    centre, lands = np.array([WIDTH, HEIGHT]) / 2, []
    half_width = centre[0] / per_degree[0]
    for turn in (-360, 0, 360):
        west, south = longitude - half_width - turn, latitude - HALF_HEIGHT_DEGREES
        window = (west, south, west + 2 * half_width, south + 2 * HALF_HEIGHT_DEGREES)
        for country, part in zip(
            world().units["country"], shapely.clip_by_rect(world().shapes, *window), strict=True
        ):
            if not part.is_empty:
                drawn = shapely.transform(
                    translate(part, turn), lambda xy: (xy - (longitude, latitude)) * per_degree + centre
                )
                lands.append(land(country, drawn.simplify(0.4)))
    return {
        "width": WIDTH,
        "height": HEIGHT,
        "lands": lands,
        "km": SCALE_KM,
        "bar": -SCALE_KM / KM_IN_A_DEGREE * per_degree[1],
    }


def land(country: str, shape: shapely.Geometry) -> dict[str, Any]:
    rings = shapely.get_rings(shapely.get_parts(shape))
    path = "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in ring.coords) + "Z" for ring in rings)
    name_at = shape.representative_point().coords[0] if shape.area > SMALLEST_NAMED else None
    return {"country": country, "path": path, "name_at": name_at}
