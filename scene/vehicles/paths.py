"""The centre line of a curve object, whatever its bevel, resolution and modifiers."""

from typing import Any

import numpy as np

from ...solver.errors import TrunnionError
from ..arrays import column
from ..parts import Part
from ..reader import Reader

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
            points = (_local(spline) @ X[:3, :3].T + X[:3, 3]) * reader.scale
            if len(points) and np.ptp(points[:, :2], axis=0).max() > 1e-3:
                return points, spline.use_cyclic_u
    raise TrunnionError(f"The path {curve.name!r} {problem}", [curve.name])


def _local(spline: Any) -> np.ndarray:
    if spline.type == "BEZIER":
        a, b, c = (
            column(spline.bezier_points, name, np.float32, 3).astype(float)
            for name in ("co", "handle_right", "handle_left")
        )
        t = np.linspace(0.0, 1.0, STEPS, endpoint=False)[:, None, None]
        c, d = np.roll(c, -1, axis=0), np.roll(a, -1, axis=0)
        spans = (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d
        points = spans.swapaxes(0, 1).reshape(-1, 3)
        return points if spline.use_cyclic_u else points[: (len(a) - 1) * STEPS + 1]
    points = column(spline.points, "co", np.float32, 4).astype(float)
    return points[:, :3] if spline.type == "POLY" or len(points) < 2 else _nurbs(spline, points)


def _nurbs(spline: Any, points: np.ndarray) -> np.ndarray:
    """By de Boor's algorithm, on uniform knots."""
    degree = min(spline.order_u, len(points)) - 1
    points = np.column_stack([points[:, :3] * points[:, 3:], points[:, 3]])
    if spline.use_cyclic_u:
        points = np.vstack([points, points[: 1 if spline.use_endpoint_u else degree]])
    knots = np.arange(len(points) + degree + 1.0)
    if spline.use_endpoint_u:
        knots = np.clip(knots, degree, len(points))
    t = np.linspace(degree, len(points), (len(points) - degree) * STEPS + 1)
    span = np.minimum(t.astype(int), len(points) - 1)
    rows = [points[span - degree + j] for j in range(degree + 1)]
    for level in range(1, degree + 1):
        for j in range(degree, level - 1, -1):
            low, high = knots[span - degree + j], knots[span + 1 + j - level]
            share = ((t - low) / (high - low))[:, None]
            rows[j] = (1.0 - share) * rows[j - 1] + share * rows[j]
    return np.asarray(rows[degree][:, :3] / rows[degree][:, 3:])
