"""Goals: a point of a body follows an animated object."""

from typing import Any

from ...solver.mechanism import Goal
from ..builder import Builder
from ..parts import Part
from ..reader import SAMPLES_PER_FRAME, Reader, float32_noise, refuse
from .body import check_moves_by_itself


def read(part: Part, reader: Reader) -> Goal:
    settings = part.owner.trunnion_goal
    target = reader.referred(part, settings.target)
    if target is None:
        raise refuse(part, "it has no target: choose an object to follow")
    check_moves_by_itself(target, "A Goal's target")
    poses = reader.poses(SAMPLES_PER_FRAME)
    points = poses(target)[:, :3, 3] * reader.scale
    x, y, z = (reader.table(poses.frames, each, noise=float32_noise(points)) for each in points.T)
    return Goal(part.name, reader.body(part, settings.body), reader.point(part), (x, y, z))


def write(goal: Goal, builder: Builder) -> Any:
    empty = builder.empty(goal.name, "GOAL", goal.point, goal.body)
    builder.refer(empty.trunnion_goal.body, goal.body)
    target = builder.parts.get(target_name(goal.name))
    if target is None:
        target = Part(builder.empty(target_name(goal.name), "", goal.point, "", goal.body))
        target.object.empty_display_type = "SPHERE"
        for index, signal in enumerate(goal.target):
            builder.set_signal(target, "location", signal, 1 / builder.scale, index)
    empty.trunnion_goal.target.point_to(target)
    return empty


def target_name(goal: str) -> str:
    return f"{goal} Target"
