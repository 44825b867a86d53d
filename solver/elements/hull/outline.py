"""The simple shape with which a vehicle hits things."""

from functools import lru_cache

import numpy as np

from ...geometry.convex import convex_hull, swollen
from ...spatial.frames import axes_along, unit
from ...spatial.values import UP, Mesh, Vector
from ..tyre.element import Tyre

COARSENESS, COARSEST = 3e-3, 0.015  # of its length, and in metres
CLEARANCE = 0.35  # wheel radii: a model's skirts and mud flaps do not drag
LEANING = 1.1  # the slope under a two-wheeler's sides: nor do its stand and its pedals in a bend


@lru_cache(maxsize=32)
def outline(body: tuple[Vector, ...], tyres: tuple[Tyre, ...]) -> Mesh | None:
    """Around the body's points and the upper halves of its wheels. Tyres do the rest."""
    points = np.array(body).reshape(-1, 3)
    level = np.mean([each.point[2] - each.loaded_radius for each in tyres])
    lowest = level + CLEARANCE * min(each.radius for each in tyres)
    belly = max(lowest, points[:, 2].min(initial=np.inf) if len(points) else lowest)
    wheels = np.vstack([_upper_half(each) for each in tyres])
    wheels[:, 2] = np.maximum(wheels[:, 2], belly)
    points = np.vstack([points, wheels])
    points[:, 2] = np.maximum(points[:, 2], lowest)
    if len(tyres) == 2:
        apart, axle = np.subtract(tyres[0].point, tyres[1].point), unit(tyres[0].axis)
        if abs(unit(apart) @ axle) < 0.5:  # one wheel is behind the other
            aside = np.abs((points - tyres[0].point) @ axle)
            points[:, 2] = np.maximum(points[:, 2], lowest + LEANING * aside)
    found = convex_hull(points, min(COARSENESS * np.ptp(points, axis=0).max(), COARSEST))
    if found is None:
        return None
    hull = swollen(found[0], 0.5 * found[1])
    return Mesh(hull.vertices, hull.triangles)


def _upper_half(tyre: Tyre) -> np.ndarray:
    up, along, axle = axes_along(tyre.axis, UP).T
    angles = np.linspace(0.0, np.pi, 7)[:, None]
    rim = tyre.point + tyre.loaded_radius * (np.cos(angles) * along + np.sin(angles) * up)
    return np.vstack([rim + side * tyre.width * axle for side in (-0.5, 0.5)])
