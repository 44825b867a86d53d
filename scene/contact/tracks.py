"""The curve that a point-on-curve joint runs on."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...solver.errors import TrunnionError
from ...solver.mechanism import Joint
from ..arrays import column
from ..builder import Builder
from ..parts import Part
from ..reader import Reader, as_vector
from ..riding import ride_on

SAMPLES = 200  # along the whole curve
STRAIGHT = 1 / 24  # of the length: a longer stretch between samples is a straight one
THROUGH_POINTS = "trunnion_smooth"  # on a poly curve: run smoothly through its points, as in a file
MOST_KEPT = 64

_lines: dict[Any, np.ndarray] = {}


def on_curve(joint: Joint, curve: Part | None, reader: Reader) -> Joint:
    """With the points of a curve object's centre line."""
    if curve is None or curve.object.type != "CURVE":
        problem = f"{curve.name!r} is not a curve" if curve else "it has no curve"
        raise TrunnionError(f"Joint {joint.name!r}: {problem}: choose one", [joint.name])
    data = curve.object.data
    splines = [each for each in data.splines if each.point_count_u > 1]
    lines = [_centre_line(data, each) for each in splines]
    X = reader.rest(curve)[0] * reader.scale
    lines = [line @ X[:3, :3].T + X[:3, 3] for line in lines]
    # Of several, it runs on the nearest.
    misses = [np.linalg.norm(line - joint.point, axis=1).min(initial=np.inf) for line in lines]
    if not np.isfinite(min(misses, default=np.inf)):
        raise TrunnionError(f"Curve {curve.name!r} has no length: draw one", [curve.name])
    nearest = int(np.argmin(misses))
    points = tuple(map(as_vector, lines[nearest]))
    return replace(joint, curve=points, closed=splines[nearest].use_cyclic_u)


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


def _centre_line(data: Any, spline: Any) -> np.ndarray:
    if spline.type == "POLY":
        points = column(spline.points, "co", np.float32, 4)[:, :3].astype(float)
    else:
        points = _evaluated(spline)
    if spline.type == "POLY" and data.get(THROUGH_POINTS):
        return points
    path = np.vstack([points, points[:1]]) if spline.use_cyclic_u else points
    lengths = np.linalg.norm(np.diff(path, axis=0), axis=1)
    total = lengths.sum()
    if not total:
        return points[:0]
    # The solver draws a smooth line through the points, which only many keep straight.
    is_straight = (lengths > STRAIGHT * total) | (spline.type == "POLY" and len(points) < 48)
    counts = np.where(is_straight, np.ceil(SAMPLES * lengths / total), 1) * (lengths > 1e-6 * total)
    pieces = zip(path, path[1:], counts.astype(int), strict=False)
    line = [np.linspace(start, end, count, endpoint=False) for start, end, count in pieces]
    return np.vstack(line if spline.use_cyclic_u else [*line, path[-1:]])


def _evaluated(spline: Any) -> np.ndarray:
    """By Blender, on a bare copy: the curve itself may have a bevel, or a low resolution."""
    is_bezier = spline.type == "BEZIER"
    points = spline.bezier_points if is_bezier else spline.points
    names = ("co", "handle_left", "handle_right") if is_bezier else ("co",)
    columns = {name: column(points, name, np.float32, 3 if is_bezier else 4) for name in names}
    options = ("use_cyclic_u",) + (
        () if is_bezier else ("order_u", "use_endpoint_u", "use_bezier_u")
    )
    settings = {name: getattr(spline, name) for name in options}
    key = (*settings.values(), *(each.tobytes() for each in columns.values()))
    if key not in _lines:
        data: Any = bpy.data.curves.new("Centre Line", "CURVE")
        bare = bpy.data.objects.new(data.name, data)
        try:
            data.dimensions = "3D"
            copy = data.splines.new(spline.type)
            copied = copy.bezier_points if is_bezier else copy.points
            copied.add(len(points) - 1)
            for name, values in columns.items():
                copied.foreach_set(name, values.astype(np.float32).ravel())
            for name, value in settings.items():
                setattr(copy, name, value)
            copy.resolution_u = max(SAMPLES // len(points), 8)
            mesh = bare.to_mesh()
            line = column(mesh.vertices, "co", np.float32, 3) if mesh else np.zeros((0, 3))
        finally:
            bpy.data.batch_remove([bare, data])
        if len(_lines) >= MOST_KEPT:
            _lines.clear()
        _lines[key] = line.astype(float)
    return _lines[key]
