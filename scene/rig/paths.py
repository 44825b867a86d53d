"""The centre line of a curve object, as it is drawn on the start frame, whatever its bevel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...solver.errors import TrunnionError
from ...solver.spatial.poses import placed_points
from ..host.parts import Part
from ..shapes.centre_lines import keyed_points, points_along
from ..shapes.deformed_lines import Line, deformed_lines, is_deformed
from .reader import Reader

STEPS = 48  # between control points


def lines_of(
    reader: Reader, curve: Any, per_span: Callable[[Any], int], user: Part | None
) -> list[Line]:
    """In its own coordinates. `user` is the element whose bake depends on them."""
    if user and is_deformed(curve):
        reader.changing.setdefault(user, []).append(curve)
    keyed = keyed_points(reader.animation, curve.data, reader.quick)
    return deformed_lines(reader.animation, curve, per_span, reader.quick) or [
        (points_along(each, per_span(each), keyed.get(index)), each.use_cyclic_u)
        for index, each in enumerate(curve.data.splines)
        if each.point_count_u > 1
    ]


def points_of(reader: Reader, curve: Any, user: Part | None = None) -> Line:
    """Along its first spline, in metres, and whether that is closed."""
    if not curve.users_scene:
        problem = "is no longer in the scene: choose another"
    elif curve.type != "CURVE":
        problem = "is not a curve: choose a Bézier, NURBS or poly curve"
    else:
        problem = "has no length, seen from above: draw it out along the road"
        for line, is_closed in lines_of(reader, curve, lambda _: STEPS, user)[:1]:
            X = reader.rest(Part(curve))[0]
            points = placed_points(X, line) * reader.scale
            if len(points) and np.ptp(points[:, :2], axis=0).max() > 1e-3:
                return points, is_closed
    raise TrunnionError(f"The path {curve.name!r} {problem}", [curve.name])
