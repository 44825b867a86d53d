"""What a measure can leave in the scene: a curve that renders, or a keyed property."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...solver.errors import TrunnionError
from ..animation.bezier import bezier_points, set_points
from ..animation.sampling import rest_matrix
from ..host import curves
from ..host.timing import frame_grid
from ..properties.fields import LONGEST_NAME
from ..rig.builder import building
from ..scaling import extras
from ..shapes.modelling.paints import RED
from .meter import Measure, Meter
from .results import seen_from, trail, true_times

THICKNESS = 0.004  # a trail's radius, as a share of its size
KEYS_PER_FRAME = 2


def make_trail(scene: Any, measure: Measure) -> Any:
    """A curve, parented to what the path is seen from."""
    meter = Meter(scene)
    points = trail(meter, measure, meter.fine_times())
    name = f"{measure.action.bone or measure.action.name} Trail"
    with building(scene, {}) as builder:
        data = bpy.data.curves.new(name, "CURVE")
        made = builder.new_object(name, data)
        made[extras.MARK] = "TRAIL"  # so it neither weighs nor touches
        data.dimensions, data.use_fill_caps = "3D", True
        data.bevel_depth = THICKNESS * float(np.linalg.norm(np.ptp(points, axis=0)))
        data.materials.append(RED.material())
        line = data.splines.new("POLY")
        line.points.add(len(points) - 1)
        line.points.foreach_set("co", np.column_stack([points, np.ones(len(points))]).ravel())
        if observer := seen_from(measure):
            made.parent = observer.object
            if observer.bone:
                made.parent_type, made.parent_bone = "BONE", observer.bone
            bpy.context.view_layer.update()
            at_start = Matrix(rest_matrix(scene, observer).tolist())
            to_origin = made.matrix_world.inverted_safe() @ observer.matrix_world
            made.matrix_parent_inverse = to_origin @ at_start.inverted_safe() @ unscaled(at_start)
    return made


def unscaled(matrix: Matrix) -> Matrix:
    location, rotation, _ = matrix.decompose()
    return Matrix.LocRotScale(location, rotation, None)


def key_property(scene: Any, measure: Measure, name: str) -> str:
    """A custom property of the scene that follows the measure in SI units. Returns its path."""
    if not 0 < len(name.encode()) <= LONGEST_NAME or name.startswith(("trunnion", "cycles")):
        raise TrunnionError(f"{name!r} cannot name a property: choose another, shorter name")
    frames = frame_grid(scene, KEYS_PER_FRAME)
    if len(frames) < 3:
        raise TrunnionError("The scene needs at least two frames")
    series = Meter(scene).take(measure, true_times(scene)(frames))
    path = f'["{bpy.utils.escape_identifier(name)}"]'
    for curve in curves.active_curves(scene):
        if curve.data_path == path:
            curves.remove_curve(curves.active_bag(scene), curve)
    scene[name] = series.values[0].tolist() if len(series.columns) > 1 else series.values.item(0)
    about = ", ".join(filter(None, [*series.columns, series.unit and f"in {series.unit}"]))
    scene.id_properties_ui(name).update(description=f"A measure: {about}")
    scene.keyframe_insert(path, group="Measures")
    for index, values in enumerate(series.values.T):
        slopes = np.gradient(values, frames, edge_order=2)
        set_points(curves.find_curve(scene, path, index), bezier_points(frames, values, slopes))
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    return path
