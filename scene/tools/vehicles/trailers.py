"""A car's trailers and its fork: the joints that its stance is read back from."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ....solver.errors import TrunnionError
from ....solver.vehicle.axles import Head, Hitch, Stance
from ...host.parts import Part
from ...rig.reader import Reader, body_name
from . import loans
from .members import Duty, members, new_empty


def new_trailer(car: Any, chassis: Part, hitch: Hitch, number: int, size: float) -> Part:
    """An Empty at the hitch, which carries the trailer's meshes."""
    part = new_empty(car, f"{chassis.object.name} Trailer", Duty.TRAILER, size)
    loans.hang(part.object, chassis, np.eye(4), loans.rest_poses(bpy.context.scene))
    part.object.location, part.owner.trunnion_member.key = hitch.point, str(number)
    return part


def trailers_of(scene: bpy.types.Scene, car: Any) -> list[Part]:
    found = members(scene, car, Duty.TRAILER)
    return sorted(found, key=lambda each: int(each.owner.trunnion_member.key))


def with_joints(reader: Reader, car: Any, stance: Stance, trailers: list[Part]) -> Stance:
    """With the head and the hitches where their joints' Empties now are."""
    joints = [each for each in members(reader.scene, car, Duty.RIG) if each.role == "JOINT"]

    def find(what: str, found: list[Part]) -> Part:
        if not found:
            problem = f"has lost its {what}: remove the car, and make it again"
            raise TrunnionError(f"{car.name!r} {problem}", [car.name])
        return found[0]

    if stance.is_single_track:
        keyed = [each for each in joints if "Front Steer" in each.owner.trunnion_member.key]
        steer = find("steering joint", keyed)
        return replace(stance, head=Head(reader.rest(steer)[0, :3, 3], reader.axes(steer)[:, 2]))
    hitches = []
    for trailer in trailers:
        own = [each for each in joints if Part.referred(each.owner.trunnion_joint.b) == trailer]
        joint = find("hitch", own)
        is_fifth_wheel = joint.owner.trunnion_joint.type == "UNIVERSAL"
        hitches.append(Hitch(body_name(trailer), reader.rest(joint)[0, :3, 3], is_fifth_wheel))
    return replace(stance, hitches=tuple(hitches))
