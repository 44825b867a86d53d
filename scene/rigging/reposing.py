"""Giving an unbaked mechanism a new rest pose, without changing what it is."""

from collections.abc import Iterable
from dataclasses import replace

import bpy
import numpy as np

from ...solver.errors import TrunnionError
from ...solver.frames import joint_frames
from ...solver.mechanism import GROUND, LENGTH_COORDINATES, Joint, Mechanism
from ...solver.posing import Posed
from .. import store
from ..parts import Part
from ..placing import place
from ..reader import body_name
from ..rig import Rig, read_what_can_be, split

# The settings of a coordinate that are measured from the rest pose and belong to the parts.
MEASURED = ("lower", "upper", "rest")


def movable_rig(scene: bpy.types.Scene, part: Part) -> Rig:
    """The mechanism that a part belongs to, if it can be moved."""
    body = part.body
    if body is None:
        raise TrunnionError(f"{part.name!r} is not a body: give it a joint first", [part.name])
    if body.owner.trunnion_body.animated:
        message = f"{body.name!r} is an animated body: move it with Blender's own tools"
        raise TrunnionError(message, [body.name])
    rigs = split(read_what_can_be(scene, quick=True))
    rig = next(rig for rig in rigs if body_name(body) in rig.bodies)
    for problem in rig.problems:
        raise problem
    refuse_baked(rig.bodies.values())
    return rig


def refuse_baked(parts: Iterable[Part]) -> None:
    for part in filter(store.is_baked, parts):
        raise TrunnionError(f"{part.name!r} is baked: Clear Bake before moving it", [part.name])


def at_rest(mechanism: Mechanism) -> Mechanism:
    """Without the start poses and Goals that would move it from how it is drawn."""
    joints = (
        replace(joint, coordinates=tuple(replace(c, position=None) for c in joint.coordinates))
        for joint in mechanism.joints
    )
    bodies = (replace(body, start=None) for body in mechanism.bodies)
    return replace(mechanism, bodies=tuple(bodies), joints=tuple(joints), goals=(), settle=False)


def show(scene: bpy.types.Scene, rig: Rig, posed: Posed) -> None:
    moving = (body.name for body in rig.mechanism.bodies if body.path is None)
    place(
        scene, {rig.bodies[name]: rig.world(name, posed.displacement(name)[0]) for name in moving}
    )


def adopt(scene: bpy.types.Scene, rig: Rig, posed: Posed) -> None:
    """Make the pose the rest pose. What is measured from the old one is measured again."""

    def displacement(body: str) -> np.ndarray:
        return np.eye(4) if body == GROUND else posed.displacement(body)[0]

    show(scene, rig, posed)
    for joint in rig.mechanism.joints:
        part = rig.elements[joint.name]
        for name in (each.name for each in joint.coordinates):
            unit = rig.scale if name in LENGTH_COORDINATES else 1.0
            moved = float(posed.coordinate(joint.name, name)[0]) / unit
            settings = getattr(part.owner.trunnion_joint, name)
            for field in MEASURED:
                setattr(settings, field, getattr(settings, field) - moved)
        if joint.type == "universal" and not part.bone:
            place(scene, {part: _cross(joint, displacement(joint.a), displacement(joint.b), rig)})
    for spring in rig.mechanism.springs:
        settings = rig.elements[spring.name].owner.trunnion_spring
        if not settings.use_rest_length:
            settings.rest_length = (
                np.linalg.norm(np.subtract(spring.point_b, spring.point_a)) / rig.scale
            )
            settings.use_rest_length = True


def _cross(joint: Joint, D_a: np.ndarray, D_b: np.ndarray, rig: Rig) -> np.ndarray:
    """A universal joint's Empty rides on `a`, but its X axis belongs to `b`."""
    X_a, X_b = joint_frames(joint)
    frame = D_a @ X_a
    frame[:3, 0] = (D_b @ X_b)[:3, 0]
    frame[:3, 1] = np.cross(frame[:3, 2], frame[:3, 0])
    frame[:3, 3] /= rig.scale
    return frame
