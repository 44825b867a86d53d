"""Rigid body constraints as joints."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ....solver.multibody.coordinates import COORDINATES, LENGTH_COORDINATES, JointType
from ....solver.multibody.joints import Coordinate, Drive, Joint, JointSpring, Limit, joint_frames
from ....solver.spatial.frames import as_vector
from ....solver.spatial.poses import rigid
from ...host.parts import Part
from ...host.timing import time_at
from ...rig.reader import Reader, direction, tidy
from ...tools.armatures import FREE, LOCKED, Range

Freedom = tuple[str, int]  # "lin" or "ang", and an axis of the constraint
ALL: tuple[Freedom, ...] = tuple((kind, axis) for kind in ("lin", "ang") for axis in range(3))
_FREEDOMS: dict[str, tuple[Freedom, ...]] = {
    "FIXED": (),
    "POINT": ALL[3:],
    "HINGE": (("ang", 2),),
    "SLIDER": (("lin", 0),),
    "PISTON": (("lin", 0), ("ang", 0)),
    "GENERIC": ALL,
    "GENERIC_SPRING": ALL,
}
# The axis of the joint's frame that a coordinate is along or about. The others' is Z.
_COLUMNS = {"x": 0, "swing_x": 0, "angle2": 0, "y": 1, "swing_y": 1}
PARALLEL = math.cos(math.radians(1.0))


def as_joint(part: Part, a: str, b: str, reader: Reader) -> Joint:
    settings = part.object.rigid_body_constraint
    ranges = {each: _range(settings, each, reader.scale) for each in ALL}
    moving = [each for each in ALL if max(map(abs, ranges[each])) > LOCKED]
    kind, z, x = _joint_type(*([i for k, i in moving if k == each] for each in ("lin", "ang")))
    coordinates = []
    for name in COORDINATES[kind]:
        axis = (x, 3 - x - z, z)[_COLUMNS.get(name, 2)]
        freedom = ("lin" if name in LENGTH_COORDINATES else "ang", axis)
        lower, upper = ranges[freedom]
        if upper - lower <= LOCKED:
            coordinates.append(Coordinate(name, drive=Drive(position=lower)))
        else:
            limit = None if ranges[freedom] == FREE else Limit(lower, upper)
            spring = _spring(settings, freedom, reader.scale)
            coordinates.append(Coordinate(name, spring=spring, limit=limit))
    used = tuple(each for each in coordinates if each != Coordinate(each.name))
    joint = replace(_placed(part, kind, a, b, z, x, reader), coordinates=used)
    if not settings.use_breaking:
        return joint
    # Bullet's threshold is on the impulse of one substep, of a force or of a torque.
    world: Any = reader.scene.rigidbody_world
    substep = float(time_at(reader.scene, reader.scene.frame_start + 1 / world.substeps_per_frame))
    force = tidy(settings.breaking_threshold) / substep * reader.scale
    return replace(joint, break_force=force, break_torque=force * reader.scale)


def with_motor(joints: list[Joint], part: Part, a: str, b: str, reader: Reader) -> list[Joint]:
    """A motor drives the joint that it is lined up with, or else gets a free joint of its own."""
    settings, joints = part.object.rigid_body_constraint, list(joints)
    own = _placed(part, "free", a, b, 0, 1, reader)
    for kind, unit, effort_unit in (("lin", reader.scale, 1), ("ang", 1.0, 2)):
        if not getattr(settings, f"use_motor_{kind}"):
            continue
        if not any(_lined_up(joints, own, kind)):
            joints.append(own)
        index, name, sign = next(_lined_up(joints, own, kind))
        # Bullet moves the first object relative to the second, and its "impulse" is an effort.
        path = f"rigid_body_constraint.motor_{kind}_target_velocity"
        (speed,) = reader.signals(part, path, -sign * unit)
        effort = tidy(getattr(settings, f"motor_{kind}_max_impulse")) * reader.scale**effort_unit
        joint = joints[index]
        driven = replace(joint.coordinate(name), drive=Drive(speed=speed, max_effort=effort))
        others = tuple(each for each in joint.coordinates if each.name != name)
        joints[index] = replace(joint, coordinates=(*others, driven))
    return joints


def _lined_up(joints: list[Joint], motor: Joint, kind: str) -> Iterator[tuple[int, str, float]]:
    """Undriven coordinates that the motor could drive, and whether they run its way (1) or not."""
    for index, joint in enumerate(joints):
        if {joint.a, joint.b} != {motor.a, motor.b}:
            continue
        for name in COORDINATES[joint.type]:
            cosine = joint_frames(joint)[0][:3, _COLUMNS.get(name, 2)] @ motor.axis
            fits = (name in LENGTH_COORDINATES) == (kind == "lin") and abs(cosine) > PARALLEL
            # A swing ends at half a turn, so a motor cannot keep it going.
            if fits and not name.startswith("swing") and joint.coordinate(name).drive is None:
                yield index, name, float(np.sign(cosine)) * (1 if joint.a == motor.a else -1)


def _placed(part: Part, kind: JointType, a: str, b: str, z: int, x: int, reader: Reader) -> Joint:
    R = rigid(reader.rest(part))[0, :3, :3]
    axis, axis2 = (as_vector(direction(R[:, each])) for each in (z, x))
    return Joint(f"{part.object.name} Joint", kind, a, b, reader.point(part), axis, axis2)


def _range(settings: Any, freedom: Freedom, scale: float) -> Range:
    """Of the second object relative to the first, in metres or radians."""
    if freedom not in _FREEDOMS[settings.type]:
        return 0.0, 0.0
    kind, name = freedom[0], f"limit_{freedom[0]}_{'xyz'[freedom[1]]}"
    lower, upper = (tidy(getattr(settings, f"{name}_{end}")) for end in ("lower", "upper"))
    if settings.type == "POINT" or not getattr(settings, f"use_{name}") or lower > upper:
        return FREE
    if kind == "lin":
        return lower * scale, upper * scale
    if upper - lower > math.tau - LOCKED:
        return FREE
    # Only in a piston does Bullet measure an angle the same way round as a travel.
    return (lower, upper) if settings.type == "PISTON" else (0.0 - upper, 0.0 - lower)


def _spring(settings: Any, freedom: Freedom, scale: float) -> JointSpring | None:
    name = "ang_" * (freedom[0] == "ang") + "xyz"[freedom[1]]
    if settings.type != "GENERIC_SPRING" or not getattr(settings, f"use_spring_{name}"):
        return None
    unit = scale**2 if freedom[0] == "ang" else 1.0
    stiffness, damping = (
        tidy(getattr(settings, f"spring_{rate}_{name}")) * unit for rate in ("stiffness", "damping")
    )
    return JointSpring(stiffness, damping if settings.spring_type == "SPRING2" else 0.0)


def _joint_type(sliding: list[int], turning: list[int]) -> tuple[JointType, int, int]:
    """The simplest type with these freedoms, and the constraint's axes that are its Z and X."""
    if not sliding and len(turning) == 2:  # Bullet's later axis is on the first object
        return "universal", turning[1], turning[0]
    kind: JointType = "free"
    if not sliding:
        kind = "spherical" if len(turning) == 3 else "revolute" if turning else "fixed"
    elif len(sliding) == 1 and turning in ([], sliding):
        return "cylindrical" if turning else "prismatic", sliding[0], (sliding[0] + 1) % 3
    elif len(sliding) == 2 and turning in ([], [3 - sum(sliding)]):
        return "planar", 3 - sum(sliding), (4 - sum(sliding)) % 3
    z = turning[0] if len(turning) == 1 else 3 - sum(turning) if len(turning) == 2 else 2
    return kind, z, (z + 1) % 3
