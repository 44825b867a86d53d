"""The line that a curve's spline runs along, in the curve's own coordinates."""

from typing import Any

import bpy
import numpy as np

from ..host.arrays import column
from ..host.memory import centre_lines

MOST_KEPT = 64


def points_along(spline: Any, per_span: int) -> np.ndarray:
    """By Blender, on a bare copy: the curve itself may have a bevel, or a low resolution."""
    if spline.type == "POLY":
        return column(spline.points, "co", np.float32, 4)[:, :3].astype(float)
    is_bezier = spline.type == "BEZIER"
    points = spline.bezier_points if is_bezier else spline.points
    names = ("co", "handle_left", "handle_right") if is_bezier else ("co",)
    columns = {name: column(points, name, np.float32, 3 if is_bezier else 4) for name in names}
    options = ("use_cyclic_u",) + (
        () if is_bezier else ("order_u", "use_endpoint_u", "use_bezier_u")
    )
    settings = {name: getattr(spline, name) for name in options}
    key = (per_span, *settings.values(), *(each.tobytes() for each in columns.values()))
    if key not in centre_lines:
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
            copy.resolution_u = per_span
            mesh = bare.to_mesh()
            line = column(mesh.vertices, "co", np.float32, 3) if mesh else np.zeros((0, 3))
        finally:
            bpy.data.batch_remove([bare, data])
        if len(centre_lines) >= MOST_KEPT:
            centre_lines.clear()
        centre_lines[key] = line.astype(float)
    return centre_lines[key]
