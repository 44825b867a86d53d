"""Between transform channels and world matrices, for many frames at once and in float64."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from mathutils import Matrix

from ...solver.errors import TrunnionError
from ...solver.spatial import angles
from ...solver.spatial.frames import quaternion_matrix
from ...solver.spatial.poses import affine_inverse, compose, product
from ..host.parts import Part
from .stash import TRANSFORMS

Worlds = Callable[[Part], np.ndarray]  # any part's world matrices (N, 4, 4)
Channels = Callable[[str], np.ndarray]  # one of this part's channels by name (N or 1, length)

SHEAR = 5e-4  # the most that is put down to rounding
EVEN = 1e-6  # the most that float32 makes of an even scale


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
    return quaternion_matrix(values.T).transpose(2, 0, 1)


def rotation_channel(mode: str) -> str:
    return "rotation_euler" if mode in angles.ORDERS else f"rotation_{mode.lower()}"


def to_basis(part: Part, mode: str, channels: Channels) -> np.ndarray:
    return _basis(bool(part.bone), _is_connected(part), mode, channels)


def still_basis(part: Part, values: dict[str, Any]) -> np.ndarray:
    """Of a part whose channels keep these values. Do not change it."""
    mode, *vectors = values.values()
    return _still_basis(_is_connected(part), mode, *map(tuple, vectors))


@lru_cache(maxsize=8192)
def _still_basis(is_connected: bool, mode: str, *vectors: tuple[float, ...]) -> np.ndarray:
    values = dict(zip(TRANSFORMS[1:], vectors, strict=False))
    is_bone = "delta_scale" not in values
    basis = _basis(is_bone, is_connected, mode, lambda name: np.array([values[name]]))
    basis.flags.writeable = False
    return basis


def _is_connected(part: Part) -> bool:
    return bool(part.bone) and part.owner.bone.use_connect


def _basis(is_bone: bool, is_connected: bool, mode: str, channels: Channels) -> np.ndarray:
    shift, turn, stretch = _deltas(is_bone, mode, channels)
    R = product(turn, rotations(mode, channels(rotation_channel(mode))))
    M = R * (channels("scale") * stretch)[:, None, :]
    location = np.zeros((1, 3)) if is_connected else channels("location") + shift
    return compose(np.broadcast_to(M, (max(len(M), len(location)), 3, 3)), location)


def to_world(part: Part, basis: np.ndarray, worlds: Worlds) -> np.ndarray:
    if _inherits_partly(part):
        return worlds(Part(part.object)) @ _convert_bone(part, basis, worlds, invert=False)
    space = parent_space(part, worlds)
    return basis if space is None else product(space, basis)


def to_local(mode: str, bases: Sequence[tuple[Part, Channels | None, np.ndarray]]) -> Local:
    """From `basis_of`, for several parts end to end. Scale keeps the signs that a part has.

    A part needs no channels if it has no deltas and its scale is positive.
    """
    ends = list(accumulate(len(basis) for _, _, basis in bases))
    # Frames go last in memory, so that each step is one pass over adjacent numbers.
    X, signs = np.empty((3, 4, ends[-1])), []
    for (part, channels, basis), end in zip(bases, ends, strict=True):
        own = X[..., end - len(basis) : end]
        own[:] = basis[:, :3].transpose(1, 2, 0)
        if channels:
            signs.append((slice(end - len(basis), end), _undo_deltas(part, mode, channels, own)))
    R = X[:, :3]
    size = np.sqrt(np.einsum("ijn,ijn->jn", R, R))
    if size.all():
        R *= 1.0 / size
    else:
        R /= np.where(size == 0, 1.0, size)
        R[..., (size == 0).any(axis=0)] = np.eye(3)[..., None]
    x, y, z = R.transpose(1, 0, 2)
    for a, b in ((x, y), (y, z), (z, x)):
        if (shear := np.abs(np.einsum("in,in->n", a, b))).max() > SHEAR:
            raise _sheared(bases[bisect_right(ends, int(np.argmax(shear > SHEAR)))][0])
    mirrored = sum(x[i] * (y[i - 2] * z[i - 1] - y[i - 1] * z[i - 2]) for i in range(3)) < 0
    if np.any(mirrored):
        x[:, mirrored] *= -1
        size[0, mirrored] *= -1
    for columns, sign in signs:
        size[:, columns] *= sign
    return Local(X[:, 3].T, R.transpose(2, 0, 1), size.T)


def rigid_to_local(mode: str, bases: Sequence[tuple[Part, Channels | None, np.ndarray]]) -> Local:
    """Far quicker, for parts that need no channels and keep the scale of their first pose."""
    scales = to_local(mode, [(part, None, basis[:1]) for part, _, basis in bases]).scale
    if not scales.all():
        return to_local(mode, bases)
    counts = [len(basis) for _, _, basis in bases]
    location, R = np.empty((3, sum(counts))), np.empty((3, 3, sum(counts)))
    for (_, _, basis), scale, end in zip(bases, 1.0 / scales, accumulate(counts), strict=True):
        own, X = slice(end - len(basis), end), basis.transpose(1, 2, 0)
        np.multiply(X[:3, :3], scale[:, None], out=R[..., own])
        location[:, own] = X[:3, 3]
    return Local(location.T, R.transpose(2, 0, 1), scales.T.repeat(counts, axis=1).T)


def is_space_even(part: Part, worlds: Worlds) -> bool:
    """Whether what a part's channels are relative to is scaled alike in all directions."""
    if _inherits_partly(part):
        return False
    if (space := parent_space(part, worlds)) is None:
        return True
    squares = space[0, :3, :3].T @ space[0, :3, :3]
    return bool(np.abs(squares - squares[0, 0] * np.eye(3)).max() <= EVEN * squares[0, 0])


def _undo_deltas(part: Part, mode: str, channels: Channels, X: np.ndarray) -> np.ndarray:
    """In place, on (3, 4, N). The signs of the part's scale are taken out too, and returned."""
    shift, turn, stretch = _deltas(bool(part.bone), mode, channels)
    signs = np.where(channels("scale") < 0, -1.0, 1.0).T
    M = X[:, :3] * (signs / np.where(stretch == 0, 1.0, stretch).T)
    X[:, :3] = product(turn.swapaxes(1, 2), M.transpose(2, 0, 1)).transpose(1, 2, 0)
    X[:, 3] -= shift.T
    return signs


def basis_of(part: Part, worlds: Worlds, world: np.ndarray) -> np.ndarray:
    """World matrices in the space of the part's channels."""
    try:
        if _inherits_partly(part):
            pose = product(affine_inverse(worlds(Part(part.object))), world)
            return _convert_bone(part, pose, worlds, invert=True)
        space = parent_space(part, worlds)
        return world if space is None else product(affine_inverse(space), world)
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


def _deltas(is_bone: bool, mode: str, channels: Channels) -> tuple[np.ndarray, ...]:
    unturned = np.eye(3)[None]
    if is_bone:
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
        return product(worlds(parent), _unbound(parent) @ offset if parent.bone else offset)
    offset = np.array(part.object.matrix_parent_inverse)
    if parent.bone and parent.owner.bone.use_relative_parent:
        offset = _unbound(parent) @ offset
    elif parent.bone:
        offset[1, 3] += parent.owner.bone.length
    return product(worlds(parent), offset)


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
        parents = product(affine_inverse(worlds(Part(part.object))), worlds(parent))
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
