"""The centre line of a curve object, whatever its bevel, resolution and modifiers."""

from typing import Any

import numpy as np

from ...solver.errors import TrunnionError
from ..host.parts import Part
from ..shapes.centre_lines import points_along
from .reader import Reader

STEPS = 48  # between control points


def points_of(reader: Reader, curve: Any) -> tuple[np.ndarray, bool]:
    """Along its first spline, in metres, and whether that is closed."""
    if not curve.users_scene:
        problem = "is no longer in the scene: choose another"
    elif curve.type != "CURVE":
        problem = "is not a curve: choose a Bézier, NURBS or poly curve"
    else:
        problem = "has no length, seen from above: draw it out along the road"
        for spline in curve.data.splines[:1]:
            X = reader.rest(Part(curve))[0]
            points = (points_along(spline, STEPS) @ X[:3, :3].T + X[:3, 3]) * reader.scale
            if len(points) and np.ptp(points[:, :2], axis=0).max() > 1e-3:
                return points, spline.use_cyclic_u
    raise TrunnionError(f"The path {curve.name!r} {problem}", [curve.name])
