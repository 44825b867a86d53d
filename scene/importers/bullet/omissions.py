"""Lists what a Rigid Body World has that its mechanism will not."""

import math
from collections.abc import Iterator
from typing import Any

import bpy

from ....solver.errors import listed
from ...host import curves, units

_BODY_CHECKS = {
    "Damping against the air": lambda each: (
        each.rigid_body.linear_damping or each.rigid_body.angular_damping
    ),
    "Starting deactivated": lambda each: (
        each.rigid_body.use_deactivation and each.rigid_body.use_start_deactivated
    ),
    "Transform locks": lambda each: any([*each.lock_location, *each.lock_rotation]),
    "Keys on rigid body settings": lambda each: keyed_settings(each, "rigid_body."),
}
_CONSTRAINT_CHECKS = {
    "The breaking of motors": lambda each: (
        each.rigid_body_constraint.type == "MOTOR" and each.rigid_body_constraint.use_breaking
    ),
    "The damping of Blender 2.7 springs": lambda each: (
        each.rigid_body_constraint.type == "GENERIC_SPRING"
        and each.rigid_body_constraint.spring_type == "SPRING1"
    ),
    "Keys on constraint settings": lambda each: any(
        not curve.data_path.endswith("target_velocity")
        for curve in keyed_settings(each, "rigid_body_constraint.")
    ),
}


def keyed_settings(each: Any, prefix: str) -> list[Any]:
    drivers = each.animation_data.drivers if each.animation_data else ()
    found = (*curves.active_curves(each), *drivers)
    return [curve for curve in found if curve.data_path.startswith(prefix) and not curve.mute]


def left_out(scene: bpy.types.Scene, bodies: list[Any], constraints: list[Any]) -> Iterator[str]:
    fields = [each for each in scene.objects if each.field and each.field.type != "NONE"]
    for objects, checks in (
        (bodies, _BODY_CHECKS),
        (constraints, _CONSTRAINT_CHECKS),
        (fields, {"Force fields": bool}),
    ):
        for what, applies in checks.items():
            if names := [each.name for each in objects if applies(each)]:
                yield f"Left out: {what[0].lower()}{what[1:]}, for {listed(names, 8)}"
    world = scene.rigidbody_world
    if world.time_scale != 1:
        yield f"Left out: the world's Speed of {world.time_scale:g}"
    if (weight := world.effector_weights.gravity * world.effector_weights.all) != 1:
        yield f"Left out: the world's weight of {weight:g} on gravity"
    if (start := world.point_cache.frame_start) > scene.frame_start:
        yield f"Left out: the wait until frame {start}. Motion starts on frame {scene.frame_start}"
    gravity = math.hypot(*units.gravity(scene))
    in_bullet = scene.gravity.length * units.metres_per_unit(scene) * scene.use_gravity
    if not math.isclose(gravity, in_bullet, rel_tol=1e-4):
        yield f"Gravity is {gravity:g} m/s². At this unit scale, Blender's own had {in_bullet:g}"
