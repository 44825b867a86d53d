"""The line that a curve's spline runs along, in the curve's own coordinates."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ..animation.sampling import Animation
from ..host.arrays import column
from ..host.memory import centre_lines

MOST_KEPT = 64
_POINT = re.compile(r"splines\[(\d+)\]\.\w*points\[(\d+)\]\.(co|handle_left|handle_right)")
Keyed = dict[int, dict[tuple[str, int], np.ndarray]]  # by spline, and by setting and point


def keyed_points(animation: Animation, data: Any, quick: bool) -> Keyed:
    """A curve's animated points and handles, as on the start frame.

    A quick reading cannot go to that frame, so it takes driven ones as they are.
    """
    if not (keys := data.animation_data):
        return {}
    found: Keyed = defaultdict(dict)
    frames = np.array([float(animation.scene.frame_start)])
    for path in {*animation.keyed_paths(data), *(each.data_path for each in keys.drivers)}:
        if (point := _POINT.fullmatch(path)) and not (
            quick and animation.is_indirect_value(data, path)
        ):
            with suppress(ValueError):  # the keys have outlived their point
                data.path_resolve(path)
                found[int(point[1])][point[3], int(point[2])] = animation.values(
                    data, path, frames
                )[0]
    return found


def control_points(spline: Any, keyed: dict[tuple[str, int], np.ndarray]) -> dict[str, np.ndarray]:
    is_bezier = spline.type == "BEZIER"
    points = spline.bezier_points if is_bezier else spline.points
    names = ("co", "handle_left", "handle_right") if is_bezier else ("co",)
    columns = {name: column(points, name, np.float32, 3 if is_bezier else 4) for name in names}
    for (name, index), value in keyed.items():
        columns[name][index] = value
    return columns


def put_points(spline: Any, columns: dict[str, np.ndarray]) -> None:
    points = spline.bezier_points if spline.type == "BEZIER" else spline.points
    for name, values in columns.items():
        points.foreach_set(name, values.ravel())


def points_along(
    spline: Any, per_span: int, keyed: dict[tuple[str, int], np.ndarray] | None = None
) -> np.ndarray:
    """By Blender, on a bare copy: the curve itself may have a bevel, or a low resolution."""
    columns = control_points(spline, keyed or {})
    if spline.type == "POLY":
        return columns["co"][:, :3].astype(float)
    is_bezier = spline.type == "BEZIER"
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
            copied.add(len(columns["co"]) - 1)
            put_points(copy, columns)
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
