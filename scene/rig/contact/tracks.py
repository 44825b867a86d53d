"""The curve that a point-on-curve joint runs on."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ....solver.errors import TrunnionError
from ....solver.multibody.joints import Joint
from ....solver.spatial.frames import as_vector
from ....solver.spatial.poses import placed_points
from ...animation.riding import ride_on
from ...host.parts import Part
from ..builder import Builder
from ..paths import lines_of
from ..reader import Reader

SAMPLES = 200  # along the whole curve
STRAIGHT = 1 / 24  # of the length: a longer stretch between samples is a straight one
THROUGH_POINTS = "trunnion_smooth"  # on a poly curve: run smoothly through its points, as in a file


def on_curve(joint: Joint, curve: Part | None, reader: Reader, user: Part | None = None) -> Joint:
    """With the points of a curve object's centre line."""
    if curve is None or curve.object.type != "CURVE":
        problem = f"{curve.name!r} is not a curve" if curve else "it has no curve"
        raise TrunnionError(f"Joint {joint.name!r}: {problem}: choose one", [joint.name])
    data = curve.object.data
    splines = [each for each in data.splines if each.point_count_u > 1]
    drawn = lines_of(reader, curve.object, _per_span, user)
    # Modifiers may join or copy splines, and then no line is that of one spline.
    kinds = [each.type for each in splines]
    kinds = kinds if len(kinds) == len(drawn) else (kinds or [""])[:1] * len(drawn)
    lines = [_centre_line(data, k == "POLY", *each) for k, each in zip(kinds, drawn, strict=True)]
    X = reader.rest(curve)[0] * reader.scale
    lines = [placed_points(X, line) for line in lines]
    # Of several, it runs on the nearest.
    misses = [np.linalg.norm(line - joint.point, axis=1).min(initial=np.inf) for line in lines]
    if not np.isfinite(min(misses, default=np.inf)):
        raise TrunnionError(f"Curve {curve.name!r} has no length: draw one", [curve.name])
    nearest = int(np.argmin(misses))
    points = tuple(map(as_vector, lines[nearest]))
    return replace(joint, curve=points, closed=drawn[nearest][1])


def curve_for(joint: Joint, builder: Builder) -> Part:
    """Body A, if that is a curve. Else a new one, which rides on it."""
    carrier = builder.parts.get(joint.a)
    if carrier and carrier.object.type == "CURVE":
        return carrier
    data: Any = bpy.data.curves.new(f"{joint.name} Curve", "CURVE")
    data.dimensions, data[THROUGH_POINTS] = "3D", True
    spline = data.splines.new("POLY")
    spline.points.add(len(joint.curve) - 1)
    spline.use_cyclic_u = joint.closed
    for point, place in zip(spline.points, joint.curve, strict=True):
        point.co = (*np.divide(place, builder.scale), 1.0)
    made = builder.new_object(data.name, data, carrier)
    ride_on(builder.scene, made, carrier)
    return Part(made)


def _per_span(spline: Any) -> int:
    return max(SAMPLES // spline.point_count_u, 8)


def _centre_line(data: Any, is_poly: bool, points: np.ndarray, is_closed: bool) -> np.ndarray:
    if is_poly and data.get(THROUGH_POINTS):
        return points
    path = np.vstack([points, points[:1]]) if is_closed else points
    lengths = np.linalg.norm(np.diff(path, axis=0), axis=1)
    total = lengths.sum()
    if not total:
        return points[:0]
    # The solver draws a smooth line through the points, which only many keep straight.
    is_straight = (lengths > STRAIGHT * total) | (is_poly and len(points) < 48)
    counts = np.where(is_straight, np.ceil(SAMPLES * lengths / total), 1) * (lengths > 1e-6 * total)
    pieces = zip(path, path[1:], counts.astype(int), strict=False)
    line = [np.linspace(start, end, count, endpoint=False) for start, end, count in pieces]
    return np.vstack(line if is_closed else [*line, path[-1:]])
