"""Joints, held by Empties or by bones."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ....solver.multibody.joints import Coordinate, Joint, joint_frames
from ....solver.spatial.frames import as_vector, axes_along
from ....solver.spatial.values import Vector
from ...host.parts import Part
from ...properties.joint import JOINT_TYPES, joint_offset
from ..builder import Builder
from ..contact.release import with_release, write_release
from ..contact.tracks import curve_for, on_curve
from ..reader import AXIS_NOISE, Reader, body_name, refuse
from . import coordinate

LABELS = {identifier.lower(): label for identifier, label, _ in JOINT_TYPES}


def read(part: Part, reader: Reader) -> Joint:
    settings = part.owner.trunnion_joint
    kind = settings.type.lower()
    if part.bone:
        if kind in {"distance", "curve"}:
            problem = f"a bone's joint to its parent cannot be of the type {LABELS[kind]}"
            raise refuse(part, f"{problem}: add a separate joint")
        a, b = reader.carrier(part.parent), body_name(part)
    else:
        a, b = reader.ends(part, settings)
    axes = reader.axes(part, joint_offset(part))
    axis, axis2 = axis_pair(axes)
    coordinates = [coordinate.read(part, name, reader) for name in settings.coordinates]
    joint = Joint(
        part.name,
        kind,
        a,
        b,
        point=reader.point(part),
        axis=axis,
        axis2=as_vector(axes[:, 0]) if kind == "universal" else axis2,
        pitch=reader.length(settings.pitch) if kind == "screw" else 0.0,
        coordinates=tuple(each for each in coordinates if each != Coordinate(each.name)),
        pinned=bool(part.bone) and part.owner.bone.use_connect,
    )
    joint = with_release(joint, part, reader.scene)
    if kind == "curve":
        return on_curve(joint, reader.referred(part, settings.a), reader, part)
    if kind == "distance":
        length = reader.length(settings.length) if settings.use_length else None
        return replace(joint, point2=reader.point(reader.end(part, settings.end)), length=length)
    if settings.end:
        end = reader.end(part, settings.end)
        return replace(joint, point_b=reader.point(end), axis_b=as_vector(reader.axes(end)[:, 2]))
    return joint


def axis_pair(axes: np.ndarray) -> tuple[Vector, Vector | None]:
    """Z, and X unless it is the one that goes without saying."""
    z, x = as_vector(axes[:, 2]), as_vector(axes[:, 0])
    return z, None if _goes_without_saying(z, x) else x


@lru_cache(maxsize=4096)
def _goes_without_saying(z: Vector, x: Vector) -> bool:
    return bool(np.abs(axes_along(z)[:, 0] - x).max() < AXIS_NOISE)


def write(joint: Joint, builder: Builder) -> Any:
    X_a, X_b = joint_frames(joint)
    empty = builder.empty(joint.name, "JOINT", joint.point, joint.a, joint.b, axes=X_a[:3, :3])
    settings = empty.trunnion_joint
    settings.type = joint.type.upper()
    builder.refer(settings.a, joint.a)
    builder.refer(settings.b, joint.b)
    if joint.type == "curve":
        settings.a.point_to(curve_for(joint, builder))
    loads = (joint.break_force, joint.break_torque)
    write_release(Part(empty), builder.scene, joint.release_time, *loads)
    settings.pitch = joint.pitch / builder.scale
    if joint.type == "distance" or joint.point_b is not None or joint.axis_b is not None:
        point, axes = as_vector(X_b[:3, 3]), X_b[:3, :3]
        settings.end = builder.empty(f"{empty.name} End", "END", point, joint.b, joint.a, axes=axes)
    if joint.type == "distance":
        settings.use_length = joint.length is not None
        settings.length = (joint.length or np.linalg.norm(X_b[:, 3] - X_a[:, 3])) / builder.scale
    for each in joint.coordinates:
        coordinate.write(Part(empty), each, builder)
    builder.joints[joint.name] = Part(empty)
    return empty
