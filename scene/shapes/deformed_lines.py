"""The centre lines of a curve object that has modifiers or shape keys, in its own coordinates."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

import bpy
import numpy as np

from ..animation.causes import Causes
from ..animation.sampling import Animation
from ..animation.stepping import stepping
from ..host.arrays import column
from ..host.modifiers import is_added, own_modifiers
from ..host.parts import Part
from .centre_lines import Keyed, control_points, keyed_points, put_points
from .changing import is_changing

Line = tuple[np.ndarray, bool]  # its points, and whether it is closed


def is_deformed(curve: Any) -> bool:
    return bool(curve.data.shape_keys) or any(each.show_viewport for each in own_modifiers(curve))


def deformed_lines(
    animation: Animation, curve: Any, per_span: Callable[[Any], int], quick: bool
) -> list[Line]:
    """As drawn on the start frame. There are none if its splines are to be read as they are.

    A quick reading cannot go to that frame, so it does without a shape that may differ there.
    """
    if not is_deformed(curve):
        return []
    scene, varies = animation.scene, _varies(animation, curve)
    if varies and quick:
        return []
    keyed = keyed_points(animation, curve.data, quick)
    with ExitStack() as undo:
        if varies:
            next(undo.enter_context(closing(stepping(scene, [scene.frame_start]))))
        bare = _bare_copy(curve, per_span, keyed)
        undo.callback(bpy.context.view_layer.update)  # now, or it would count as an edit
        undo.callback(bpy.data.batch_remove, [bare, bare.data])
        for modifier in list(filter(is_added, bare.modifiers)):
            bare.modifiers.remove(modifier)
        scene.collection.objects.link(bare)
        while is_deformed(bare):
            mesh = bare.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
            if (lines := _lines_in(mesh)) or not bare.modifiers:
                return lines
            bare.modifiers.remove(bare.modifiers[-1])  # it makes a surface, as a bevel does
    return []


def _varies(animation: Animation, curve: Any) -> bool:
    """With the frame, by the user's animation or by a bake."""
    causes = Causes(animation)
    for modifier in own_modifiers(curve):
        causes.modifier(modifier)
    is_carried = any(part.body for part in (Part(curve), *causes.followed))
    return is_changing(animation, curve) or (is_carried and bool(causes.followed))


def _bare_copy(curve: Any, per_span: Callable[[Any], int], keyed: Keyed) -> Any:
    bare = curve.copy()
    bare.data = data = curve.data.copy()
    bare.hide_viewport = False
    data.animation_data_clear()  # its keys could bring the bevel back
    data.bevel_mode, data.bevel_depth, data.extrude, data.offset = "ROUND", 0.0, 0.0, 0.0
    if data.dimensions == "2D":
        data.fill_mode = "NONE"
    for index, spline in enumerate(data.splines):
        put_points(spline, control_points(spline, keyed.get(index, {})))
        spline.resolution_u = per_span(spline)
    return bare


def _lines_in(mesh: Any) -> list[Line]:
    """In the order and direction of the splines. There are none in a surface or a network."""
    if mesh is None or mesh.polygons:
        return []
    points = column(mesh.vertices, "co", np.float32, 3).astype(float)
    neighbours: dict[int, list[int]] = defaultdict(list)
    for a, b in column(mesh.edges, "vertices", np.int32, 2).tolist():
        neighbours[a].append(b)
        neighbours[b].append(a)
    if any(len(each) > 2 for each in neighbours.values()):
        return []

    def walk(at: int) -> list[int]:
        passed = [at]
        while neighbours[at]:
            passed.append(at := min(neighbours[at]))
            neighbours[passed[-2]].remove(at)
            neighbours[at].remove(passed[-2])
        return passed

    lines = []
    for start in sorted(neighbours):
        if len(ahead := walk(start)) > 1:
            is_closed = ahead[-1] == start
            order = ahead[:-1] if is_closed else walk(start)[:0:-1] + ahead
            lines.append((points[order], is_closed))
    return lines
