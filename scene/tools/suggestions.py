"""Starting values for new elements, from the parts that they are added to."""

import math
from typing import Any

import bpy
import numpy as np

from ...solver.errors import TrunnionError, listed
from ..animation.sampling import rest_matrix
from ..host.parts import Part
from ..host.units import metres_per_unit
from ..properties.joint import is_joint, joint_matrix, joints
from ..rig.reader import body_name
from ..rig.reading import read_what_can_be

DAMPING_RATIO = 0.15


def rest_point(scene: bpy.types.Scene, part: Part | None, shown: Any) -> list[float]:
    """Where a point on a part, picked in the pose on show, is in the rest pose."""
    if part is None:
        return list(shown)
    back = rest_matrix(scene, part) @ np.linalg.pinv(np.array(part.matrix_world))
    return (back @ [*shown, 1.0])[:3].tolist()


def spring_rates(scene: bpy.types.Scene, parts: list[Part], hertz: float) -> tuple[float, ...]:
    """Stiffness and damping, then the same for turning, at which the lightest body bounces."""
    names = {body_name(part.body) for part in parts if part.body}
    bodies = read_what_can_be(scene, quick=True).mechanism.bodies
    moving = [each for each in bodies if each.name in names and each.mass and not each.path]
    mass = min((each.mass for each in moving), default=1.0)
    inertia = min((np.trace(each.inertia) / 3 for each in moving), default=1.0)
    rate = 2 * math.pi * hertz
    rates = (
        each * factor for each in (mass, inertia) for factor in (rate**2, 2 * DAMPING_RATIO * rate)
    )
    return tuple(float(f"{each:.2g}") for each in rates)


def joints_to_couple(scene: bpy.types.Scene, parts: list[Part]) -> list[Part]:
    """The selected joints; a selected body stands for the joint that it turns or slides in."""
    movable = [joint for joint in joints(scene) if joint.owner.trunnion_joint.coordinates]
    found = []
    for part in parts:
        own = (joint for joint in movable if part.body and _moving_body(joint) == part.body)
        if joint := part if is_joint(part) else next(own, None):
            found.append(joint)
    found = list(dict.fromkeys(found))
    if len(found) < 2:
        names = [part.name for part in parts]
        raise TrunnionError(
            f"{listed(names)} do not have two joints: add their hinges first", names
        )
    return sorted(found, key=lambda joint: joint.owner.trunnion_joint.type == "PRISMATIC")


def coupling(scene: bpy.types.Scene, tied: list[Part]) -> dict[str, Any]:
    """Arguments for `api.add_coupler`."""
    kinds = [joint.owner.trunnion_joint.type for joint in tied]
    if len(tied) > 2 or kinds[0] not in {"REVOLUTE", "CYLINDRICAL", "SCREW"}:
        return {"type": "linear", "coefficients": [1.0] * (len(tied) - 1) + [-1.0]}
    radii = [float(f"{_radius(joint) * metres_per_unit(scene):.3g}") for joint in tied]
    if kinds[1] == "PRISMATIC":
        return {"type": "rack", "sizes": radii[:1]}
    first, second = (joint_matrix(joint).col[2].xyz.normalized() for joint in tied)
    return {"type": "gear" if abs(first.dot(second)) > 0.99 else "bevel", "sizes": radii}


def _moving_body(joint: Part) -> Part | None:
    settings = joint.owner.trunnion_joint
    ends = [joint] if joint.bone else [Part.referred(settings.b), Part.referred(settings.a)]
    return next((end.body for end in ends if end and end.body), None)


def _radius(joint: Part) -> float:
    body = _moving_body(joint) or joint
    return body.owner.length if body.bone else max(body.object.dimensions) / 2 or 1.0
