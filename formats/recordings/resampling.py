"""Smooth motion through a recording's rows, however unevenly they are spaced."""

from collections.abc import Callable

import numpy as np

from ...solver.spatial import angles
from ...solver.spatial.frames import matrix_quaternion, quaternion_matrix, without_flips
from ...solver.spatial.splines import table_pieces, values_at
from ...solver.spatial.values import Table

Interpolant = Callable[[np.ndarray], np.ndarray]  # a row for each time
LARGEST_TURN = np.pi / 2  # between rows, for poses alone to tell which way the body went


def spline(times: np.ndarray, columns: np.ndarray) -> Interpolant:
    x = tuple(times.tolist())
    pieces = [table_pieces(Table(x, tuple(column))) for column in columns.T.tolist()]
    return lambda at: np.hstack([values_at(each, at) for each in pieces])


def rotation_spline(times: np.ndarray, turns: np.ndarray, convention: str) -> Interpolant:
    """Through quaternions, which are smooth in a gimbal pose too, where angles jump."""
    quaternions = turns
    if convention != "QUATERNION":
        quaternions = matrix_quaternion(_rotations(turns, convention))
    quaternions = quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)
    cosines = np.sum(quaternions[1:] * quaternions[:-1], axis=1)
    if convention != "QUATERNION" and _spins_fast(turns, cosines):
        by_angles = spline(times, turns)
        return lambda at: _rotations(by_angles(at), convention)
    smooth = spline(times, without_flips(quaternions))
    return lambda at: quaternion_matrix(smooth(at).T).transpose(2, 0, 1)


def _spins_fast(turns: np.ndarray, cosines: np.ndarray) -> bool:
    """Poses are far apart, or an angle keeps making strides that may hide whole turns."""
    strides = np.abs(np.diff(turns, axis=0)).max(axis=1)
    return bool(np.abs(cosines).min() < np.cos(LARGEST_TURN / 2) or np.median(strides) > np.pi)


def _rotations(turns: np.ndarray, convention: str) -> np.ndarray:
    if convention == "YAW_PITCH_ROLL":
        return angles.rotation(turns[:, ::-1], "XYZ")
    if convention == "ZXZ":
        psi, theta, phi = turns.T
        outer = angles.rotation(np.column_stack([theta, 0 * psi, psi]), "XYZ")
        return outer @ angles.rotation(np.outer(phi, [0, 0, 1]), "XYZ")
    return angles.rotation(turns, convention.removeprefix("EULER_"))
