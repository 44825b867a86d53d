"""Frames of the rest pose, and rotations as floats."""

from functools import lru_cache
from math import hypot
from typing import Any

import numpy as np

from .values import UP, Vector

# Products of rotations that should be exactly 0 or ±1 are off by a few units in the last place.
ROUNDING = 1e-14
_STILL = np.eye(4)


def as_vector(values: Any) -> Vector:
    x, y, z = values.tolist() if isinstance(values, np.ndarray) else values
    return float(x) + 0.0, float(y) + 0.0, float(z) + 0.0


def unit(vector: Vector | np.ndarray) -> np.ndarray:
    return np.array(vector, dtype=float) / hypot(*vector)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For 3-vectors of floats or tape nodes. It is also far quicker than `np.cross`."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def snapped(values: np.ndarray, scale: float | np.ndarray = 1.0) -> np.ndarray:
    """With rounding error taken out of the zeros and ones, on which the compiler specialises."""
    nearest = np.rint(values)
    return np.where(np.abs(values - nearest) < ROUNDING * scale, nearest + 0.0, values)


def axes_along(axis: Vector | np.ndarray, towards: Vector | np.ndarray | None = None) -> np.ndarray:
    """A rotation whose Z is along `axis`, and whose X is as near to `towards` as it can be."""
    return _axes_along(as_vector(axis), None if towards is None else as_vector(towards)).copy()


@lru_cache(maxsize=64)  # most of a mechanism's joints share a few axes
def _axes_along(axis: Vector, towards: Vector | None) -> np.ndarray:
    z = unit(axis)
    if towards is None:
        # World X, unless the axis is near it: so noise on an aligned axis changes nothing.
        towards = (1.0, 0.0, 0.0) if abs(z[0]) < 0.8 else (0.0, 1.0, 0.0)
    y = unit(cross(z, unit(towards)))
    return snapped(np.array([cross(y, z), y, z]).T)


def frame(rotation: np.ndarray, origin: Vector | np.ndarray) -> np.ndarray:
    X = _STILL.copy()
    X[:3, :3], X[:3, 3] = rotation, origin
    return X


def frame_at(
    origin: Vector | np.ndarray,
    axis: Vector | np.ndarray = UP,
    towards: Vector | np.ndarray | None = None,
) -> np.ndarray:
    """With the axes of `axes_along`, which by default are the world's."""
    return frame(axes_along(axis, towards), origin)


def inverse(X: np.ndarray) -> np.ndarray:
    return frame(X[:3, :3].T, -X[:3, :3].T @ X[:3, 3])


def rotation_between(start: np.ndarray, end: np.ndarray, half_turn_axis: np.ndarray) -> np.ndarray:
    """The least rotation from one unit vector to another."""
    scalar = 1.0 + start @ end
    vector = cross(start, end) if scalar > 1e-12 else half_turn_axis
    return quaternion_matrix(np.array([scalar, *vector]))


def quaternion_matrix(quaternion: np.ndarray) -> np.ndarray:
    """The rotation of a quaternion (w, x, y, z) of any length, of floats or tape nodes."""
    w, x, y, z = quaternion
    scale = 2.0 / (w * w + x * x + y * y + z * z)
    sx, sy, sz = scale * x, scale * y, scale * z
    xx, yy, zz, xy, xz, yz = sx * x, sy * y, sz * z, sx * y, sx * z, sy * z
    wx, wy, wz = sx * w, sy * w, sz * w
    return np.array(
        [
            [1.0 - yy - zz, xy - wz, xz + wy],
            [xy + wz, 1.0 - xx - zz, yz - wx],
            [xz - wy, yz + wx, 1.0 - xx - yy],
        ]
    )


def matrix_quaternion(R: np.ndarray) -> np.ndarray:
    """The unit quaternion, with w >= 0, of each rotation in an array (..., 3, 3)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(R, (-2, -1), (0, 1))
    wx, wy, wz, sxy, sxz, syz = zy - yz, xz - zx, yx - xy, xy + yx, xz + zx, yz + zy
    w, x, y, z = 1.0 + xx + yy + zz, 1.0 + xx - yy - zz, 1.0 - xx + yy - zz, 1.0 - xx - yy + zz
    # Each row of 4 q qᵀ is a multiple of q. The one with the largest diagonal is the most exact.
    outer = np.array([[w, wx, wy, wz], [wx, x, sxy, sxz], [wy, sxy, y, syz], [wz, sxz, syz, z]])
    first, second = np.where(w >= x, *outer[:2]), np.where(y >= z, *outer[2:])
    q = np.where(np.maximum(w, x) >= np.maximum(y, z), first, second)
    return np.moveaxis(q * (np.where(q[0] < 0, -1.0, 1.0) / np.sqrt((q * q).sum(axis=0))), 0, -1)


def without_flips(quaternions: np.ndarray) -> np.ndarray:
    """The same rotations, a row each, with the signs that keep each near the one before."""
    flips = np.sum(quaternions[1:] * quaternions[:-1], axis=1) < 0
    return quaternions * np.cumprod(np.append(1.0, np.where(flips, -1.0, 1.0)))[:, None]
