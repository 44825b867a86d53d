"""Goals: a point of a body follows an animated object."""

from collections.abc import Sequence
from typing import Any

from ....solver.multibody.bodies import Goal
from ....solver.spatial.values import Signal
from ...host.parts import Part
from ..builder import Builder
from ..reader import SAMPLES_PER_FRAME, Reader, float32_noise, refuse
from .body import check_moves_by_itself

POSITION = "trunnion_goal.position"  # expressions that take the place of the target's X, Y or Z


def read(part: Part, reader: Reader) -> Goal:
    texts = [reader.expression(part, POSITION, index) for index in range(3)]
    followed = [0.0] * 3 if all(texts) else _followed(part, reader)
    x, y, z = (text or signal for text, signal in zip(texts, followed, strict=True))
    body = reader.body(part, part.owner.trunnion_goal.body)
    return Goal(part.name, body, reader.point(part), (x, y, z))


def _followed(part: Part, reader: Reader) -> Sequence[Signal]:
    target = reader.referred(part, part.owner.trunnion_goal.target)
    if target is None:
        raise refuse(part, "it has no target: choose an object to follow")
    check_moves_by_itself(target, "A Goal's target")
    poses = reader.poses(SAMPLES_PER_FRAME)
    points = poses(target)[:, :3, 3] * reader.scale
    return [reader.table(poses.frames, each, noise=float32_noise(points)) for each in points.T]


def write(goal: Goal, builder: Builder) -> Any:
    empty = builder.empty(goal.name, "GOAL", goal.point, goal.body)
    builder.refer(empty.trunnion_goal.body, goal.body)
    target = builder.parts.get(target_name(goal.name))
    if target is None:
        target = Part(builder.empty(target_name(goal.name), "", goal.point, "", goal.body))
        target.object.empty_display_type = "SPHERE"
        for index, signal in enumerate(goal.target):
            holder, path = (
                (Part(empty), POSITION) if isinstance(signal, str) else (target, "location")
            )
            builder.set_signal(holder, path, signal, 1 / builder.scale, index)
    empty.trunnion_goal.target.point_to(target)
    return empty


def target_name(goal: str) -> str:
    return f"{goal} Target"
