"""The part that a ray from the viewport points at."""

from typing import Any

from mathutils import Vector, geometry

from ...host.parts import Part, with_role
from ...shapes.mass.shapes import skeleton

BONE_REACH = 0.15  # how far from a bare bone a ray may pass, as a share of its length


def part_along(context: Any, origin: Vector, direction: Vector) -> tuple[Part, Vector] | None:
    """The part, and the point on it."""
    depsgraph = context.evaluated_depsgraph_get()
    hit, point, _, _, found, _ = context.scene.ray_cast(depsgraph, origin, direction)
    armature = skeleton(found.original) if hit else None
    if hit and not armature and Part.of(found).body:
        return Part.of(found), point

    bones = [part for part in with_role(context.scene, "BODY") if part.bone]
    if skinned := [part for part in bones if part.object == armature]:
        return min(skinned, key=lambda part: (_nearest(part, point) - point).length), point
    for part in (part for part in bones if part.object.visible_get()):
        head, tail = _ends(part)
        if closest := geometry.intersect_line_line(origin, origin + direction, head, tail):
            on_bone = _nearest(part, closest[0])
            if (on_bone - closest[0]).length < BONE_REACH * (tail - head).length:
                return part, on_bone
    return (Part.of(found), point) if hit else None


def _ends(bone: Part) -> tuple[Vector, Vector]:
    world = bone.object.matrix_world
    return world @ bone.owner.head, world @ bone.owner.tail


def _nearest(bone: Part, point: Vector) -> Vector:
    head, tail = _ends(bone)
    return head.lerp(tail, min(max(geometry.intersect_point_line(point, head, tail)[1], 0.0), 1.0))
