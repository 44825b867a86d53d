"""Poses objects and bones from world matrices, without keys."""

from collections.abc import Mapping

import bpy
import numpy as np
from mathutils import Quaternion

from ..host.parts import Part
from . import rotation, transforms
from .sampling import Animation, Poses


def place(scene: bpy.types.Scene, matrices: Mapping[Part, np.ndarray]) -> None:
    """Set location and rotation, whatever the parents, deltas and rotation modes."""
    stacks = {part: np.asarray(matrix, dtype=float)[None] for part, matrix in matrices.items()}
    tracks = {part: lambda _, stack=stack: stack for part, stack in stacks.items()}
    frame = scene.frame_current + scene.frame_subframe
    poses = Poses(Animation(scene), frame, tracks, lambda part: np.array(part.matrix_world))
    found = {}
    for part, X in stacks.items():
        basis = part, poses.channels(part), transforms.basis_of(part, poses, X)
        found[part] = transforms.to_local(part.owner.rotation_mode, [basis])
    for part, local in found.items():
        part.owner.location = local.location[0]
        _turn(part, local.rotation)


def _turn(part: Part, R: np.ndarray) -> None:
    mode = part.owner.rotation_mode
    if mode == "AXIS_ANGLE":
        values = rotation.principal("QUATERNION", R)[0]
        axis, angle = Quaternion(values).to_axis_angle()
        part.owner.rotation_axis_angle = (angle, axis.x, axis.y, axis.z)
    else:
        name = transforms.rotation_channel(mode)
        guide = np.array(getattr(part.owner, name))
        setattr(part.owner, name, rotation.continuous(mode, R, guide)[0])
