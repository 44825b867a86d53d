"""Joints from what is in the scene: the 3D cursor, and selected geometry.

The part that moves, `b`, becomes a body. `a` is left as it is: a body, or part of the ground.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..scene.animation.sampling import rest_matrix
from ..scene.bake.edits import catch_up
from ..scene.host.parts import Owner, Part, scene_parts
from ..scene.rig.elements.joint import LABELS
from ..scene.shapes import meshes
from ..scene.tools.rigging import mating, splitting, straightening
from ..solver.errors import TrunnionError
from ..solver.geometry.fitting import Feature
from . import arguments
from .bodies import add_body
from .elements import add_joint

__all__ = [
    "add_joint_at_cursor",
    "add_joint_at_selection",
    "mate",
    "split_loose_parts",
    "straighten",
]

JOINT_AT = {"sphere": "spherical", "point": "spherical", "edge": "prismatic"}  # else a hinge


def add_joint_at_cursor(type: str, a: Owner | None, b: Owner, *, axis: Any = None) -> Any:
    """A joint where the 3D cursor is on `b`. The axis defaults to the cursor's Z.

    A distance joint runs from the cursor to the origin of `b`.
    """
    scene, part = bpy.context.scene, arguments.editable(b)
    bpy.context.view_layer.update()
    cursor, rest = np.array(scene.cursor.matrix), rest_matrix(scene, part)
    to_rest = rest @ np.linalg.pinv(np.array(part.matrix_world))
    direction = cursor[:3, 2] if axis is None else arguments.vector(axis, "axis")
    point, direction = (to_rest @ cursor)[:3, 3], to_rest[:3, :3] @ direction
    far_end = rest[:3, 3] if str(type).lower() == "distance" else None
    with all_or_nothing():
        return _join(type, a, b, point, direction, point2=far_end)


def add_joint_at_selection(a: Owner | None, b: Owner, *, type: str | None = None) -> Any:
    """A joint at the selected vertices of `b`, or else of `a`.

    A circle, hole, cylinder or flat face gives a hinge, a sphere or a single vertex a ball joint,
    and an edge a slider.
    """
    objects = [arguments.part_in_scene(each).object for each in (b, a) if each is not None]
    chosen = next(filter(meshes.has_selection, objects), objects[0])
    feature = meshes.selected_feature(bpy.context.scene, chosen)
    with all_or_nothing():
        return _join(type or _joint_at(feature), a, b, feature.point, feature.axis)


def mate(
    a: bpy.types.Object,
    b: bpy.types.Object,
    *,
    type: str | None = None,
    flip: bool = False,
    offset: float = 0.0,
) -> Any:
    """Snap the selected feature of `b` onto that of `a`, and joint them there.

    What is jointed to `b` comes along, as its joints allow. `flip` turns `b` over, and `offset`
    (m) moves it along the axis.
    """
    scene, parts = bpy.context.scene, (arguments.part_in_scene(a), arguments.editable(b))
    on_a, on_b = (meshes.selected_feature(scene, part.object) for part in parts)
    on_a, on_b = mating.facing(scene, on_a, on_b, flip, arguments.number(offset, "offset"))
    with all_or_nothing():
        kind = type or _joint_at(on_b if on_b.kind == "sphere" else on_a)
        joint = _join(kind, a, b, on_a.point, on_a.axis)
        mating.snap(scene, Part(joint), parts[1], on_a, on_b)
    return joint


def split_loose_parts(mesh: bpy.types.Object) -> list[Any]:
    """An object for each loose part, the given one first. Faces that meet count as joined."""
    whole = arguments.part_in_scene(mesh).object
    splitting.check_can_split(whole)
    return splitting.split(whole)


def straighten(parts: Owner | Iterable[Owner] | None = None) -> list[Any]:
    """Make linkages that were placed by eye exact: those of `parts`, or all.

    Returns the joints' Empties and bones that have moved. It clears their mechanisms' bakes.
    """
    catch_up(bpy.context.scene)
    moved = straightening.straighten_rigs(bpy.context.scene, arguments.parts(parts))
    return [part.owner for part in moved]


def _joint_at(feature: Feature) -> str:
    return JOINT_AT.get(feature.kind, "revolute")


def _join(type: str, a: Owner | None, b: Owner, point: Any, axis: Any, **more: Any) -> Any:
    holder, moving = Part.optional(a), Part.of(b)
    if moving.body is None or (holder and holder.body == moving.body):
        add_body(b)
    return add_joint(type, a, b, point=point, axis=axis, name=joint_name(type, a, b), **more)


def joint_name(type: str, a: Owner | None, b: Owner) -> str:
    label = LABELS[arguments.choice(type, "joint type", LABELS)]
    names = (part.bone or part.object.name for part in (Part.optional(a), Part.of(b)) if part)
    return f"{'-'.join(names)} {label}"


@contextmanager
def all_or_nothing() -> Iterator[None]:
    scene = bpy.context.scene
    roles = {part: part.role for part in scene_parts(scene)}
    try:
        yield
    except TrunnionError:
        bpy.data.batch_remove([each for each in scene.objects if Part(each) not in roles])
        for part in (part for part, role in roles.items() if part.role != role):
            part.owner.trunnion_role = roles[part]
        raise
