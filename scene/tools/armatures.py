"""Chooses a bone's joint to its parent from its locks, IK settings and Limit constraints."""

import math
from typing import Any

import numpy as np

from ...solver.multibody.coordinates import LENGTH_COORDINATES
from ...solver.spatial.angles import ORDERS, accumulated
from ..animation.sampling import Animation
from ..animation.transforms import rotation_channel, rotations
from ..host.parts import Part
from ..properties.joint import joint_offset

AXES = "XYZ"
LOCKED = 1e-6
Range = tuple[float, float]
FREE: Range = (-math.inf, math.inf)


def joint_to_parent(animation: Animation, bone: Part) -> None:
    turns, slides = _turn_ranges(bone.owner), _slide_ranges(bone.owner)
    turning = [axis for axis in range(3) if turns[axis][1] - turns[axis][0] > LOCKED]
    sliding = [axis for axis in range(3) if slides[axis][1] - slides[axis][0] > LOCKED]
    # Bones have their location unlocked by default, so only a partial lock means a slide.
    if bone.owner.bone.use_connect or all(each == FREE for each in slides):
        sliding = []
    kind, axis, axis2 = _joint_type(turning, sliding)
    settings = bone.owner.trunnion_joint
    settings.to_parent, settings.type = True, kind
    settings.bone_axis, settings.bone_axis2 = AXES[axis], AXES[axis2]

    # Limits count from the bone's bind pose, and the joint's coordinates from the start frame.
    angles, location = _start_pose(animation, bone)
    offset = np.array(joint_offset(bone))
    columns = {"x": 0, "swing_x": 0, "angle2": 0, "y": 1, "swing_y": 1}
    scale = max(map(abs, bone.object.scale))
    for name in settings.coordinates:
        along = offset[:3, columns.get(name, 2)]
        index = int(np.abs(along).argmax())
        if name in LENGTH_COORDINATES:
            limits = (np.array(slides[index]) - location[index]) * scale
        else:
            limits = np.array(turns[index]) - angles[index]
        _set_limits(getattr(settings, name), *sorted(limits * along[index]))


def _joint_type(turning: list[int], sliding: list[int]) -> tuple[str, int, int]:
    """The type, and the bone's axes that are the joint's Z and X."""
    if len(sliding) == 3:
        return "FREE", 1, 0
    if len(sliding) == 2:
        return "PLANAR", 3 - sum(sliding), sliding[0]
    if len(sliding) == 1 and turning in ([], sliding):
        return "CYLINDRICAL" if turning else "PRISMATIC", sliding[0], (sliding[0] + 1) % 3
    if len(turning) == 3:
        return "SPHERICAL", 1, 0
    if len(turning) == 2:  # as in XYZ Euler angles, the later axis is the outer one
        return "UNIVERSAL", turning[1], turning[0]
    if len(turning) == 1:
        return "REVOLUTE", turning[0], (turning[0] + 1) % 3
    return "FIXED", 1, 0


def _turn_ranges(bone: Any) -> list[Range]:
    ranges = []
    for index, axis in enumerate("xyz"):
        found = [FREE]
        if bone.lock_rotation[index] or getattr(bone, f"lock_ik_{axis}"):
            found.append((0.0, 0.0))
        if getattr(bone, f"use_ik_limit_{axis}"):
            found.append((getattr(bone, f"ik_min_{axis}"), getattr(bone, f"ik_max_{axis}")))
        for limit in _limits(bone, "LIMIT_ROTATION"):
            if getattr(limit, f"use_limit_{axis}"):
                found.append((getattr(limit, f"min_{axis}"), getattr(limit, f"max_{axis}")))
        ranges.append(_narrowest(found))
    return ranges


def _slide_ranges(bone: Any) -> list[Range]:
    ranges = []
    for index, axis in enumerate("xyz"):
        found = [(0.0, 0.0) if bone.lock_location[index] else FREE]
        for limit in _limits(bone, "LIMIT_LOCATION"):
            lower, upper = (
                getattr(limit, f"{end}_{axis}") if getattr(limit, f"use_{end}_{axis}") else default
                for end, default in zip(("min", "max"), FREE, strict=True)
            )
            found += [(lower, upper)] if limit.owner_space == "LOCAL" else []
        ranges.append(_narrowest(found))
    return ranges


def _limits(bone: Any, kind: str) -> list[Any]:
    return [each for each in bone.constraints if each.type == kind and each.enabled]


def _narrowest(ranges: list[Range]) -> Range:
    return max(lower for lower, _ in ranges), min(upper for _, upper in ranges)


def _start_pose(animation: Animation, bone: Part) -> tuple[np.ndarray, np.ndarray]:
    start = np.array([float(animation.scene.frame_start)])
    mode = animation.rest_values(bone)["rotation_mode"]
    values = animation.channel(bone, start, rotation_channel(mode))
    angles = values if mode in ORDERS else accumulated(rotations(mode, values), "XYZ")
    return angles[0], animation.channel(bone, start, "location")[0]


def _set_limits(settings: Any, lower: float, upper: float) -> None:
    settings.use_lower, settings.use_upper = math.isfinite(lower), math.isfinite(upper)
    settings.lower = lower if settings.use_lower else 0.0
    settings.upper = upper if settings.use_upper else 0.0
