"""Stacks of 4x4 poses, and functions that give them for frames."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Poses = Callable[[Array], Array]  # frames (N,) -> matrices (N, 4, 4)
Values = Callable[[Array], Array]  # frames (N,) -> rows (N, k)
Result = TypeVar("Result")


def world(frames: Array) -> Array:
    return np.broadcast_to(np.eye(4), (len(frames), 4, 4))


def compose(R: Array, p: Array) -> Array:
    X = np.zeros((len(R), 4, 4))
    X[:, :3, :3] = R
    X[:, :3, 3] = p
    X[:, 3, 3] = 1.0
    return X


def transposed(R: Array) -> Array:
    # A copy, because matmul is several times slower on a strided view.
    return np.ascontiguousarray(R.swapaxes(-1, -2))


def inverse(X: Array) -> Array:
    """The inverse of rigid poses."""
    R_inverse = transposed(X[:, :3, :3])
    return compose(R_inverse, -np.einsum("nij,nj->ni", R_inverse, X[:, :3, 3]))


def nearest_rotation(M: Array) -> Array:
    """The rotations nearest to 3x3 matrices."""
    U, _, Vt = np.linalg.svd(M)
    U[:, :, 2] *= np.sign(np.linalg.det(U @ Vt))[:, None]
    return U @ Vt


def rigid(X: Array) -> Array:
    """The frames of world matrices, without their scale, shear and mirroring."""
    M = X[:, :3, :3] * np.where(np.linalg.det(X[:, :3, :3]) < 0, -1.0, 1.0)[:, None, None]
    R = M / np.maximum(np.linalg.norm(M, axis=1, keepdims=True), 1e-300)
    shear = transposed(R) @ R - np.eye(3)
    # One Newton step removes float32 rounding, at a tenth of the cost of the decomposition.
    R = R - 0.5 * R @ shear if np.abs(shear).max(initial=0.0) < 1e-6 else nearest_rotation(M)
    return compose(R, X[:, :3, 3])


def turn_between(R_from: Array, R_to: Array) -> Array:
    """The angle (rad) of the shortest turn between rotations."""
    chord = np.linalg.norm(R_to - R_from, axis=(1, 2)) / np.sqrt(8.0)
    return 2.0 * np.arcsin(np.minimum(chord, 1.0))


def attached(poses: Poses, X_offset: Array) -> Poses:
    """The frame that `poses` carries at a fixed offset."""
    return lambda frames: poses(frames) @ X_offset


def remembered(function: Callable[[Array], Result], calls: int = 8) -> Callable[[Array], Result]:
    """`function`, with its latest results kept. Callers must not change them."""
    results: dict[bytes, Result] = {}

    def recall(frames: Array) -> Result:
        frames = np.asarray(frames, dtype=np.float64)
        key = frames.tobytes()
        result = results.pop(key) if key in results else function(frames)
        results[key] = result
        if len(results) > calls:
            del results[next(iter(results))]
        return result

    return recall
