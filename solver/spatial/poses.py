"""Stacks of 4x4 poses, and functions that give them for frames."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
PoseFunction = Callable[[Array], Array]  # frames (N,) -> matrices (N, 4, 4)
ValueFunction = Callable[[Array], Array]  # frames (N,) -> rows (N, k)
Result = TypeVar("Result")


def world(frames: Array) -> Array:
    return np.broadcast_to(np.eye(4), (len(frames), 4, 4))


def stack(count: int, size: int = 4) -> Array:
    """Room for matrices, with each element's values adjacent, so that a step is one quick pass."""
    return np.empty((size, size, count)).transpose(2, 0, 1)


def compose(R: Array, p: Array) -> Array:
    X = stack(len(R))
    X[:, :3, :3], X[:, :3, 3], X[:, 3] = R, p, (0.0, 0.0, 0.0, 1.0)
    return X


def product(A: Array, B: Array) -> Array:
    """`A @ B` for poses or 3x3 matrices, several times quicker on a `stack`. Do not change it."""
    if A.size + B.size < 1000:
        return A @ B
    if _is_one(B) and not _is_one(A):
        return np.matmul(_first(B).T, _by_element(A)).transpose(2, 0, 1)
    if _is_one(A) and not _is_one(B):
        return np.matmul(_first(A), _by_element(B).swapaxes(0, 1)).transpose(2, 1, 0)
    if _is_one(A):
        return np.broadcast_to(_first(A) @ _first(B), np.broadcast_shapes(A.shape, B.shape))
    a, b, X = _by_element(A[:, :3]), _by_element(B[:, :3]), stack(len(A), A.shape[1])
    np.einsum("ijn,jkn->ikn", a[:, :3], b, out=X.transpose(1, 2, 0)[:3])
    if A.shape[1] == 4:
        X[:, :3, 3] += a[:, 3].T
        X[:, 3] = 0.0, 0.0, 0.0, 1.0
    return X


def _is_one(X: Array) -> bool:
    """A single matrix, which may be broadcast to many."""
    return X.ndim == 2 or len(X) == 1 or not X.strides[0]


def _first(X: Array) -> Array:
    return X if X.ndim == 2 else X[0]


def steady(X: Array) -> Array:
    """One matrix in place of many that differ only by rounding."""
    rounding = 16 * np.finfo(float).eps * np.abs(X[0]).max()
    is_steady = _is_one(X) or all(np.abs(X[rows] - X[0]).max() <= rounding for rows in (-1, ...))
    return X[:1].copy() if is_steady else X


def _by_element(X: Array) -> Array:
    rows = X.transpose(1, 2, 0)
    return rows if rows.strides[2] == rows.itemsize else np.ascontiguousarray(rows)


def transposed(R: Array) -> Array:
    # A copy, because matmul is several times slower on a strided view.
    return np.ascontiguousarray(R.swapaxes(-1, -2))


def inverse(X: Array) -> Array:
    """The inverse of rigid poses."""
    R_inverse = X[:, :3, :3].swapaxes(1, 2)
    return compose(R_inverse, -np.einsum("nij,nj->ni", R_inverse, X[:, :3, 3]))


def affine_inverse(X: Array) -> Array:
    """Of world matrices, with any scale but zero. Numpy's own takes ten times as long or more."""
    x, y, z = X[:, :3, :3].transpose(2, 1, 0)
    after, before = [1, 2, 0], [2, 0, 1]
    rows = np.array(
        [a[after] * b[before] - a[before] * b[after] for a, b in ((y, z), (z, x), (x, y))]
    )
    volumes = (rows[0] * x).sum(axis=0)
    if not volumes.all():
        raise np.linalg.LinAlgError("Singular matrix")
    M = (rows / volumes).transpose(2, 0, 1)
    return compose(M, -np.einsum("nij,nj->ni", M, X[:, :3, 3]))


def placed_points(X: Array, points: Array) -> Array:
    """Where one pose puts these points."""
    return np.asarray(points @ X[:3, :3].T + X[:3, 3])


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


def attached(poses: PoseFunction, X_offset: Array) -> PoseFunction:
    """The frame that `poses` carries at a fixed offset."""
    return lambda frames: product(poses(frames), X_offset)


def remembered(function: Callable[[Array], Result], calls: int = 8) -> Callable[[Array], Result]:
    """`function`, with its latest results kept. Callers must not change them."""
    results: list[tuple[bytes, Result]] = []  # comparing long keys is quicker than hashing them

    def recall(frames: Array) -> Result:
        frames = np.asarray(frames, dtype=np.float64)
        key = frames.tobytes()
        index = next((n for n, (known, _) in enumerate(results) if known == key), None)
        found = (key, function(frames)) if index is None else results.pop(index)
        results.insert(0, found)
        del results[calls:]
        return found[1]

    return recall
