"""Mate: bringing a feature of one part onto a feature of another."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ....solver.analysis.posing import Poser
from ....solver.errors import TrunnionError
from ....solver.geometry.fitting import Feature, across
from ....solver.spatial.frames import as_vector, rotation_between
from ...animation.placing import place
from ...animation.sampling import true_matrices
from ...host import units
from ...host.parts import Part
from . import reposing
from .linkage import linked_to

WITHOUT_AXIS = {"point", "sphere"}


def facing(
    scene: bpy.types.Scene, on_a: Feature, on_b: Feature, flip: bool, offset: float
) -> tuple[Feature, Feature]:
    """The features with the points and axes that are to coincide, for the least turning."""
    if on_a.kind in WITHOUT_AXIS:
        on_a = replace(on_a, axis=on_b.axis)
    axis = on_a.axis if on_b.kind in WITHOUT_AXIS else on_b.axis
    opposed = (axis @ on_a.axis < 0) != bool(flip)
    point = on_a.point + on_a.axis * offset / units.metres_per_unit(scene)
    return replace(on_a, point=point), replace(on_b, axis=-axis if opposed else axis)


def snap(scene: bpy.types.Scene, joint: Part, moving: Part, on_a: Feature, on_b: Feature) -> None:
    """Close a new joint, which is at `on_a`."""
    group = linked_to(scene, moving.body, without=joint)
    holder = Part.referred(joint.owner.trunnion_joint.a)
    bodies = [each for each in group if each and not each.owner.trunnion_body.animated]
    if len(bodies) < len(group) or (holder and holder.body in group):
        _close_loop(scene, joint, moving, on_b)
        return
    reposing.check_movable(scene, bodies)
    reposing.unbake(scene, bodies)
    X = np.eye(4)
    X[:3, :3] = rotation_between(on_b.axis, on_a.axis, across(on_b.axis)[0])
    X[:3, 3] = on_a.point - X[:3, :3] @ on_b.point
    rest = true_matrices(scene, bodies, [scene.frame_start])
    place(scene, {body: X @ matrices[0] for body, matrices in rest.items()})


def _close_loop(scene: bpy.types.Scene, joint: Part, moving: Part, on_b: Feature) -> None:
    """The part is held by other joints, so the whole linkage moves to close this one."""
    rig = reposing.movable_rig(scene, moving)
    apart: Any = {"point_b": as_vector(on_b.point * rig.scale), "axis_b": as_vector(on_b.axis)}
    joints = tuple(
        replace(each, **apart) if each.name == joint.name else each for each in rig.mechanism.joints
    )
    try:
        posed = Poser(reposing.at_rest(replace(rig.mechanism, joints=joints)), []).move([])
    except TrunnionError as error:
        message = f"The other joints of {moving.name!r} do not let it reach that feature. {error}"
        raise TrunnionError(message, [moving.name]) from None
    reposing.adopt(scene, rig, posed)
