"""Rotation channels that run smoothly through any number of turns."""

import numpy as np

from ...solver.frames import matrix_quaternion
from ...solver.scaling import angles


def continuous(mode: str, R: np.ndarray, first_near: np.ndarray) -> np.ndarray:
    """Euler angles or quaternions for a sequence, starting as near as can be to `first_near`."""
    if mode == "QUATERNION":
        values = matrix_quaternion(R)
        before = np.vstack([first_near, values[:-1]])
        return values * np.cumprod(_signs(values, before), axis=0)
    values = angles.accumulated(R, mode)
    first = angles.angles_near(R[:1], mode, first_near[None])[0]
    if np.abs(angles.wrapped(first - values[0])).max() > 3.0:
        # Every rotation has a second set of angles, and the user's pose is in that one.
        middle = "XYZ".index(mode[1])
        values[:, middle] *= -1
        values += np.pi
    return values + angles.TURN * np.round((first - values[0]) / angles.TURN)


def nearest(mode: str, R: np.ndarray, guides: np.ndarray) -> np.ndarray:
    """For each rotation, the values nearest to its guide."""
    if mode == "QUATERNION":
        values = matrix_quaternion(R)
        return values * _signs(values, guides)
    return angles.angles_near(R, mode, guides)


def _signs(values: np.ndarray, guides: np.ndarray) -> np.ndarray:
    return np.where(np.einsum("ni,ni->n", values, guides) < 0, -1.0, 1.0)[:, None]
