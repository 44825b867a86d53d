"""Straighten: makes in the rig itself the correction that a bake makes to a linkage."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....solver.errors import TrunnionError
from ....solver.mechanism.straightening.straight import straighten
from ....solver.multibody.joints import Joint, joint_frames
from ....solver.spatial.frames import rotation_between
from ...animation.placing import place
from ...animation.sampling import rest_matrix
from ...bake.choosing import including
from ...host.modes import editing_bones
from ...host.parts import Part
from ...rig.reading import read_what_can_be, split
from ...storage.rig import Rig
from .reposing import check_movable, unbake

PASSES = 4  # a Connected bone takes its child's head along, which leaves a smaller error


def straighten_rigs(scene: bpy.types.Scene, parts: list[Part] | None) -> list[Part]:
    """The mechanisms of these parts, or all. Returns the joints that have changed."""
    changed: dict[Part, None] = {}
    for _ in range(PASSES):
        found = [(rig, _corrections(rig)) for rig in _rigs(scene, parts)]
        moves = {part: move for _, each in found for part, move in each.items()}
        if not moves:
            break
        check_movable(scene, moves)
        for armature in {part.object for part in moves if part.bone}:
            _check_editable(armature)
        unbake(scene, (part for rig, each in found if each for part in rig.bodies.values()))
        _move(scene, {part: move @ rest_matrix(scene, part) for part, move in moves.items()})
        changed |= dict.fromkeys(part for part in moves if part.role != "END")
    return list(changed)


def _check_editable(armature: Any) -> None:
    if armature.data.library or armature.data.users > 1 + armature.data.use_fake_user:
        problem = "shares its bones, or has them from a library: make it single-user first"
    elif not armature.visible_get():
        problem = "is hidden: show it, so that its bones can be edited"
    else:
        return
    raise TrunnionError(f"{armature.name!r} {problem}", [armature.name])


def _rigs(scene: bpy.types.Scene, parts: list[Part] | None) -> list[Rig]:
    rigs = split(read_what_can_be(scene))
    if parts is not None:
        rigs = including(rigs, parts)
    for problem in (each for rig in rigs for each in rig.problems):
        raise problem
    return rigs


def _corrections(rig: Rig) -> dict[Part, np.ndarray]:
    """For each joint's bone or Empty, the move in the world that puts it right."""
    mechanism = replace(rig.mechanism, as_drawn=False)
    exact = straighten(mechanism, straighten(mechanism).parallelograms).joints
    moves = {}
    for joint in (each for each in mechanism.joints if each.name in exact):
        part = rig.elements[joint.name]
        owners = [part, Part.optional(None if part.bone else part.owner.trunnion_joint.end)]
        for side, owner in enumerate(owners):
            move = _between(joint, exact[joint.name], side, rig.scale)
            if owner and not np.allclose(move, np.eye(4), 0.0, 1e-7):
                moves[owner] = move
    return moves


def _between(old: Joint, new: Joint, side: int, scale: float) -> np.ndarray:
    before, after = (joint_frames(each)[side] for each in (old, new))
    move = np.eye(4)
    if old.type == "universal":
        move[:3, :3] = after[:3, :3] @ before[:3, :3].T
    else:
        move[:3, :3] = rotation_between(before[:3, 2], after[:3, 2], before[:3, 0])
    move[:3, 3] = (after[:3, 3] - move[:3, :3] @ before[:3, 3]) / scale
    return move


def _move(scene: bpy.types.Scene, wanted: Mapping[Part, np.ndarray]) -> None:
    """What rides on a bone stays where it is."""
    armatures = {part.object for part in wanted if part.bone}
    riders = (Part(c) for each in armatures for c in each.children if c.parent_type == "BONE")
    places = {part: rest_matrix(scene, part) for part in riders}
    for armature in armatures:
        own = {
            part.bone: np.linalg.inv(rest_matrix(scene, part)) @ X
            for part, X in wanted.items()
            if part.bone and part.object == armature
        }
        hinges = {
            bone.name: "XYZ".index(bone.trunnion_joint.bone_axis)
            for bone in armature.pose.bones
            if bone.trunnion_joint.type == "REVOLUTE"
        }
        with editing_bones(armature) as bones:
            _turn_bones(bones, own, hinges)
    bpy.context.view_layer.update()
    for part, X in places.items():  # by the parent inverse, so that keys go on as they were
        inverse, now = np.array(part.object.matrix_parent_inverse), rest_matrix(scene, part)
        basis = np.array(part.object.matrix_basis)
        inverse = inverse @ basis @ np.linalg.pinv(now) @ X @ np.linalg.pinv(basis)
        part.object.matrix_parent_inverse = Matrix(inverse.tolist())
    bpy.context.view_layer.update()
    place(scene, {part: X for part, X in wanted.items() if not part.bone})
    bpy.context.view_layer.update()


def _turn_bones(bones: Any, moves: Mapping[str, np.ndarray], hinges: Mapping[str, int]) -> None:
    """Each by a move in its own axes. Parents go first, as they carry Connected heads."""
    drawn = {bone.name: (bone.matrix.copy(), bone.tail.copy()) for bone in bones}
    for bone in sorted(bones, key=lambda each: len(each.parent_recursive)):
        if bone.name in moves or bone.use_connect:
            matrix, tail = drawn[bone.name]
            span = tail - matrix.translation
            matrix = matrix @ Matrix(moves.get(bone.name, np.eye(4)).tolist())
            x, y, z = (matrix.col[index].xyz for index in range(3))
            bone.head = bone.parent.tail if bone.use_connect else matrix.translation
            if hinges.get(bone.name, 1) == 1:
                bone.tail = bone.head + span.length * y
            else:  # the tail need only come into the hinge's plane
                bone.tail = tail - (tail - bone.head).project(z if hinges[bone.name] else x)
                z = z if hinges[bone.name] else x.cross(bone.vector)
            bone.align_roll(z)
