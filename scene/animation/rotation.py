"""Rotation channels that run smoothly through any number of turns. A row is one rotation."""

from typing import Any

import numpy as np
from mathutils import Quaternion

from ...solver.spatial import angles
from ...solver.spatial.frames import matrix_quaternion


def principal(mode: str, R: np.ndarray) -> np.ndarray:
    """One of the sets of Euler angles, or one of the two quaternions."""
    return matrix_quaternion(R) if mode == "QUATERNION" else angles.principal(R, mode)


def unwound(mode: str, values: np.ndarray, counts: np.ndarray, guides: np.ndarray) -> np.ndarray:
    """Sequences of principal values, laid end to end, each made to run on from its guide."""
    if mode != "QUATERNION":
        return angles.unwound(values, mode, counts, guides)
    firsts = np.cumsum(counts) - counts
    flips = np.cumsum(np.append(False, _dots(values[1:], values[:-1]) < 0))
    flips += np.repeat((_dots(values[firsts], guides) < 0) - flips[firsts], counts)
    return values * (1 - 2 * (flips % 2))[:, None]


def offsets(
    mode: str, values: np.ndarray, beside: np.ndarray, keys: np.ndarray, guess: Any = None
) -> np.ndarray:
    """From `keys`, which are `beside` unwound, to what turns as these principal values do.

    Of all such offsets, they are the least or the nearest to a `guess`.
    """
    if mode != "QUATERNION":
        return angles.offsets(values, mode, beside, keys, guess)
    is_flipped = _dots(values, keys if guess is None else keys + guess) < 0
    return values * np.where(is_flipped, -1.0, 1.0)[:, None] - keys


def continuous(mode: str, R: np.ndarray, first_near: np.ndarray) -> np.ndarray:
    """Euler angles or quaternions for a sequence, starting as near as can be to `first_near`."""
    return unwound(mode, principal(mode, R), np.array([len(R)]), first_near[None])


def channel_values(mode: str, R: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Of one rotation, in any of Blender's modes."""
    if mode != "AXIS_ANGLE":
        return continuous(mode, R, near)[0]
    axis, angle = Quaternion(principal("QUATERNION", R)[0]).to_axis_angle()
    return np.array([angle, *axis[:]])


def turn_by(mode: str, values: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """The angles through which small changes turn them. Those may change a quaternion's length."""
    if mode != "QUATERNION":
        return angles.turn_by(values, mode, changes)
    others = values + changes
    across = others - values * _dots(values, others)[:, None]
    sines = np.sqrt(_dots(across, across) / np.maximum(_dots(others, others), 1e-300))
    return 2.0 * np.arcsin(np.minimum(sines, 1.0))


def _dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ni,ni->n", a, b)
