"""Writes a table of values over time as keys that the user can edit."""

from typing import Any

import bpy
import numpy as np

from ...solver.spatial.splines import table_pieces
from ...solver.spatial.values import Table
from ..host import curves
from ..host.parts import Part
from ..host.timing import frame_at, time_at
from .bezier import bezier_points, set_points


class Eased(Table):
    """Keys as a user would set them, which Blender eases in and out."""


def write_table(
    scene: bpy.types.Scene, part: Part, path: str, index: int, table: Table, factor: float
) -> None:
    bag = curves.ensure_active_bag(part.object)
    key_table(scene, curves.new_curve(bag, part.path(path), index, part.bone), table, factor)
    part.object.update_tag(refresh={"TIME"})


def key_table(scene: bpy.types.Scene, curve: Any, table: Table, factor: float) -> None:
    lookup = table_pieces(table)
    is_smooth = (
        table.interpolation == "smooth" and not isinstance(table, Eased) and len(table.x) > 1
    )
    times, values = (lookup.breaks, lookup.rows[1:, 1]) if is_smooth else (table.x, table.y)
    frames, values = frame_at(scene, times), np.multiply(values, factor)
    curve.extrapolation = "LINEAR" if table.outside == "extrapolate" else "CONSTANT"
    if is_smooth:  # a Bézier span is a cubic, so it can be the solver's own curve
        _, _, b, c, d = lookup.rows[1:-1, :5].T
        width = times[-1] - times[-2]
        rates = np.append(b, b[-1] + 2 * c[-1] * width + 3 * d[-1] * width**2)
        slopes = rates * factor * time_at(scene, scene.frame_start + 1)
        set_points(curve, bezier_points(frames, values, slopes))
    else:
        curve.keyframe_points.add(len(frames))
        curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).ravel())
        for key in curve.keyframe_points:
            key.interpolation = "BEZIER" if isinstance(table, Eased) else "LINEAR"
        curve.keyframe_points.handles_recalc()
