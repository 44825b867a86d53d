"""Between transform channels and world matrices, for many frames at once and in float64."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from mathutils import Matrix

from ..solver.errors import TrunnionError
from ..solver.frames import quaternion_matrix
from ..solver.scaling import angles
from ..solver.scaling.poses import compose, transposed
from .parts import Part

Worlds = Callable[[Part], np.ndarray]  # any part's world matrices (N, 4, 4)
Channels = Callable[[str], np.ndarray]  # one of this part's channels by name (N or 1, length)

SHEAR = 5e-4  # the most that is put down to rounding


@dataclass(frozen=True)
class Local:
    """A part's pose as its channels express it, a row a frame."""

    location: np.ndarray
    rotation: np.ndarray  # (N, 3, 3)
    scale: np.ndarray


def rotations(mode: str, values: np.ndarray) -> np.ndarray:
    """The matrices of rotation channels in one of Blender's modes."""
    if mode in angles.ORDERS:
        return angles.rotation(values, mode)
    if mode == "AXIS_ANGLE":
        half, length = values[:, :1] / 2, np.linalg.norm(values[:, 1:], axis=1, keepdims=True)
        axis = values[:, 1:] / np.where(length > 0, length, 1.0)
        values = np.hstack([np.cos(half), np.sin(half) * axis])
    values = np.where(values.any(axis=1, keepdims=True), values, [1.0, 0.0, 0.0, 0.0])
    return np.ascontiguousarray(quaternion_matrix(values.T).transpose(2, 0, 1))


def rotation_channel(mode: str) -> str:
    return "rotation_euler" if mode in angles.ORDERS else f"rotation_{mode.lower()}"


def to_world(part: Part, mode: str, channels: Channels, worlds: Worlds) -> np.ndarray:
    shift, turn, stretch = _deltas(part, mode, channels)
    R = turn @ rotations(mode, channels(rotation_channel(mode)))
    M = R * (channels("scale") * stretch)[:, None, :]
    location = channels("location") + shift
    if part.bone and part.owner.bone.use_connect:
        location = np.zeros((1, 3))
    count = max(len(M), len(location))
    basis = compose(np.broadcast_to(M, (count, 3, 3)), location)
    if _inherits_partly(part):
        return worlds(Part(part.object)) @ _convert_bone(part, basis, worlds, invert=False)
    space = parent_space(part, worlds)
    return basis if space is None else space @ basis


def to_local(part: Part, mode: str, channels: Channels, worlds: Worlds, world: np.ndarray) -> Local:
    """The inverse of `to_world`. Scale keeps the signs that the part has."""
    # Frames go last in memory, so that each step is one pass over adjacent numbers.
    basis = np.ascontiguousarray(_basis(part, worlds, world)[:, :3].transpose(1, 2, 0))
    shift, turn, stretch = _deltas(part, mode, channels)
    M = basis[:, :3]
    size = np.sqrt((M * M).sum(axis=0))
    size *= np.where(channels("scale") * stretch < 0, -1.0, 1.0).T
    R = M / np.where(size == 0, 1.0, size)
    R[..., (size == 0).any(axis=0)] = np.eye(3)[..., None]
    x, y, z = R.transpose(1, 0, 2)
    if max(np.abs((a * b).sum(axis=0)).max() for a, b in ((x, y), (y, z), (z, x))) > SHEAR:
        raise _sheared(part)
    mirrored = sum(x[i] * (y[i - 2] * z[i - 1] - y[i - 1] * z[i - 2]) for i in range(3)) < 0
    x[:, mirrored] *= -1
    size[0, mirrored] *= -1
    R = R.transpose(2, 0, 1)
    if not np.array_equal(turn, np.eye(3)[None]):
        R = transposed(turn) @ R
    return Local((basis[:, 3] - shift.T).T, R, (size / np.where(stretch == 0, 1.0, stretch).T).T)


def _basis(part: Part, worlds: Worlds, world: np.ndarray) -> np.ndarray:
    try:
        if _inherits_partly(part):
            pose = np.linalg.inv(worlds(Part(part.object))) @ world
            return _convert_bone(part, pose, worlds, invert=True)
        space = parent_space(part, worlds)
        return world if space is None else np.linalg.inv(space) @ world
    except np.linalg.LinAlgError:
        message = f"{part.name!r} cannot be keyed while its parent has a scale of zero"
        raise TrunnionError(message, [part.name]) from None


def _sheared(part: Part) -> TrunnionError:
    uneven = (p for p in part.lineage() if p != part and np.ptp(np.abs(p.owner.scale)) > 1e-6)
    culprit = next(uneven, part.parent or part)
    return TrunnionError(
        f"Keys cannot turn {part.name!r} without shearing it, because of the uneven scale of "
        f"{culprit.name!r}: apply that scale, or clear the parent",
        [culprit.name, part.name],
    )


def _deltas(part: Part, mode: str, channels: Channels) -> tuple[np.ndarray, ...]:
    unturned = np.eye(3)[None]
    if part.bone:
        return np.zeros((1, 3)), unturned, np.ones((1, 3))
    name = f"delta_{rotation_channel(mode)}"
    is_turned = mode != "AXIS_ANGLE" and channels(name)[:, -3:].any()
    turn = rotations(mode, channels(name)) if is_turned else unturned
    return channels("delta_location"), turn, channels("delta_scale")


def parent_space(part: Part, worlds: Worlds) -> np.ndarray | None:
    """The matrices that the part's channels are relative to. None is the world."""
    parent = part.parent
    if parent is None:
        return None
    if part.bone:
        offset = np.array(part.owner.bone.matrix_local)
        return worlds(parent) @ (_unbound(parent) @ offset if parent.bone else offset)
    offset = np.array(part.object.matrix_parent_inverse)
    if parent.bone and parent.owner.bone.use_relative_parent:
        offset = _unbound(parent) @ offset
    elif parent.bone:
        offset[1, 3] += parent.owner.bone.length
    return worlds(parent) @ offset


def _unbound(bone: Part) -> np.ndarray:
    return np.linalg.inv(np.array(bone.owner.bone.matrix_local))


def _inherits_partly(part: Part) -> bool:
    if not part.bone:
        return False
    bone = part.owner.bone
    fully = bone.use_inherit_rotation and bone.inherit_scale == "FULL"
    return not bone.use_local_location or (bone.parent is not None and not fully)


def _convert_bone(part: Part, matrices: np.ndarray, worlds: Worlds, invert: bool) -> np.ndarray:
    """Between channels and armature space by Blender's own rules, a frame at a time."""
    bone = part.owner.bone
    parents, parent_rest = np.eye(4)[None], Matrix.Identity(4)
    if bone.parent:
        parent = Part(part.object, bone.parent.name)
        parents = np.linalg.inv(worlds(Part(part.object))) @ worlds(parent)
        parent_rest = bone.parent.matrix_local
    pairs = zip(*(each.tolist() for each in np.broadcast_arrays(matrices, parents)), strict=True)
    converted = [
        bone.convert_local_to_pose(
            Matrix(matrix),
            bone.matrix_local,
            parent_matrix=Matrix(above),
            parent_matrix_local=parent_rest,
            invert=invert,
        )
        for matrix, above in pairs
    ]
    return np.array(converted)
