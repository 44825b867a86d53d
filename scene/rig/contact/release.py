"""Letting go, of a joint or of an animated body's keys."""

from dataclasses import replace

import bpy

from ....solver.multibody.joints import Joint
from ...host.parts import Part
from ...host.timing import frame_at, time_at
from ..reader import tidy


def release_time(part: Part, scene: bpy.types.Scene) -> float | None:
    settings = part.owner.trunnion_release
    return max(float(time_at(scene, tidy(settings.frame))), 0.0) if settings.use_frame else None


def with_release(joint: Joint, part: Part, scene: bpy.types.Scene) -> Joint:
    settings = part.owner.trunnion_release
    return replace(
        joint,
        release_time=release_time(part, scene),
        break_force=tidy(settings.force) if settings.use_force else None,
        break_torque=tidy(settings.torque) if settings.use_torque else None,
    )


def write_release(
    part: Part,
    scene: bpy.types.Scene,
    time: float | None,
    force: float | None = None,
    torque: float | None = None,
) -> None:
    frame = None if time is None else float(frame_at(scene, time))
    for name, value in (("frame", frame), ("force", force), ("torque", torque)):
        setattr(part.owner.trunnion_release, f"use_{name}", value is not None)
        if value is not None:
            setattr(part.owner.trunnion_release, name, value)
